// The report's dialog.

import { address, request } from "./api.js";
import { $, element } from "./dom.js";
import { isOpen } from "./findings.js";
import { allSent } from "./saving.js";
import { state, update } from "./state.js";
import { counted, number } from "./words.js";

export async function offerReport() {
  update({ playing: false });
  await allSent();
  const confirmed = state.findings.filter((finding) => finding.status === "accepted").length;
  const left = state.findings.filter(isOpen).length;
  $("report-state").textContent =
    `${counted(confirmed, "confirmed finding")}. ` +
    (left
      ? `${number(left)} not reviewed, which the report marks as such.`
      : "None is left to review.");
  $("report-result").textContent = "";
  $("report").showModal();
}

async function download(suffix) {
  $("report-result").textContent = "Writing the report…";
  try {
    const response = await request(address(`report.${suffix}`, { details: $("details").checked }));
    const href = URL.createObjectURL(await response.blob());
    element("a", { href, download: `report.${suffix}` }).click();
    $("report-result").textContent = `✓ report.${suffix} is with your browser’s downloads.`;
  } catch (error) {
    $("report-result").textContent = `✕ ${error.message}`;
  }
}

export function startReport() {
  $("dicom").hidden = !state.study.is_dicom;
  for (const button of $("formats").children) button.onclick = () => download(button.value);
}
