// Which findings there are, which of them are listed, and which one the frame belongs to.

import { state, update, watch } from "./state.js";

const CONTEXT = 2; // frames on each side of a suspicious one, in a quick read
const NEAR = 10; // a finding stays selected for this many frames beyond its ends

export const holds = (run, frame, margin = 0) =>
  run.first_frame - margin <= frame && frame <= run.last_frame + margin;

export const findingOf = (id) =>
  state.listed.find((f) => f.id === id) ?? state.findings.find((f) => f.id === id);

export const current = () => findingOf(state.selected);

export const isOpen = (finding) => ["unreviewed", "match"].includes(finding.status);

/** The finding to show with a frame: the reader's place in the list wins over any other. */
export function findingAt(frame) {
  const mine = [findingOf(state.opened), current()].filter(Boolean);
  return (
    [...mine, ...state.listed].find((f) => holds(f, frame)) ??
    mine.find((f) => holds(f, frame, NEAR))
  );
}

// What the reader added comes first, and frames marked normal last.
const rank = (f) => f.proposal?.score ?? (f.label === "normal" ? -1 : 2);

function merged() {
  const { decisions, settled } = state.reading;
  const decided = new Map(decisions.map((decision) => [decision.id, decision]));
  const hidden = new Set(settled);
  // A decision takes its finding's place, so that equal scores keep their order.
  const kept = state.study.findings.flatMap(
    (f) => decided.get(f.id) ?? (hidden.has(f.id) ? [] : f),
  );
  return [...new Set([...kept, ...decisions])].sort((a, b) => rank(b) - rank(a));
}

function passes(finding) {
  if (state.disease && finding.label !== state.disease) return false;
  const { status, proposal } = finding;
  return status === "accepted" || !proposal || Math.round(100 * proposal.score) >= state.threshold;
}

function suspiciousFrames(findings) {
  const marked = new Uint8Array(state.study.count);
  const { abnormality } = state.tracks;
  for (const finding of findings.filter((f) => f.status !== "rejected")) {
    const whole = finding.status === "accepted";
    for (let frame = finding.first_frame; frame <= finding.last_frame; frame++) {
      if (whole || abnormality[frame] >= state.threshold || frame === finding.key_frame) {
        marked.fill(1, Math.max(frame - CONTEXT, 0), frame + CONTEXT + 1);
      }
    }
  }
  const frames = [];
  marked.forEach((mark, frame) => mark && frames.push(frame));
  return frames;
}

export function startFindings() {
  watch(["reading"], () => update({ findings: merged() }));
  watch(["findings", "disease", "threshold"], () => {
    const filtered = state.findings.filter(passes);
    update({ filtered, suspicious: suspiciousFrames(filtered) });
  });
  watch(["filtered", "search"], () => update({ listed: state.search?.results ?? state.filtered }));
  watch(["listed"], () => current() || update({ selected: findingAt(state.frame)?.id ?? null }));
}
