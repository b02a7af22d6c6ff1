// The open finding: the model's verdict, and apart from it the reader's.

import { $, press } from "./dom.js";
import { current } from "./findings.js";
import { state, watch } from "./state.js";
import { capital, span, STATUS, statusOf, titleOf } from "./words.js";

function origin({ proposal, example, score }) {
  if (example) return `Search: likeness ${score.toFixed(2)}`;
  return proposal ? `Model: ${proposal.label} ${proposal.score.toFixed(2)}` : "Added by the reader";
}

function draw() {
  const finding = current();
  $("finding").hidden = !finding;
  $("no-finding").hidden = Boolean(finding);
  if (!finding) return;
  const status = statusOf(finding);
  $("label").textContent = titleOf(finding);
  $("status").textContent = STATUS[status];
  $("status").className = `status ${status}`;
  $("origin").textContent = `${capital(span(finding))}\n${origin(finding)}`;
  $("verdicts").hidden = status === "normal";
  $("accept").firstChild.textContent = finding.example ? "Right" : "Accept";
  $("reject").firstChild.textContent = finding.example ? "Wrong" : "Reject";
  press($("accept"), ["accepted", "right"].includes(status));
  press($("reject"), ["rejected", "wrong"].includes(status));
  $("particulars").hidden = Boolean(finding.example);
  $("term").textContent = finding.term || "None";
  for (const button of $("grades").querySelectorAll("button")) {
    press(button, button.dataset.command === finding.grade);
  }
}

export const startInspector = () => watch(["selected", "listed"], draw);
