// What to show, apart from how it is drawn. A shot has:
//   looks   part name -> "plain", "moving", "held", "wrong" or "faint"; other parts are hidden
//   up      and, where they apply: table, point (a marker), moving (names), their path and grasp

const plan = JSON.parse(document.getElementById("plan").textContent);
const everything = plan.parts.map((part) => part.name);
const finalUp = plan.steps.at(-1)?.up ?? plan.assembly.up ?? [0, 0, 1];

// Later entries win.
const looks = (...entries) =>
  new Map(entries.flatMap(([look, names]) => names.map((name) => [name, look])));

function wholeShot() {
  const stuck = plan.blocked?.parts ?? [];
  const rest = stuck.length ? "faint" : "plain";
  const table = plan.steps.at(-1)?.table;
  return { looks: looks([rest, everything], ["wrong", stuck]), up: finalUp, table };
}

function stepShot(index) {
  const { up, table, path, moving, still, hold, grasps } = plan.steps[index];
  // A part is held from the step that names it, and is let go only after the next.
  const before = plan.steps.slice(0, index).findLast((step) => still.includes(step.part));
  const held = [...hold, ...(before?.hold ?? [])].filter((name) => still.includes(name));
  const shown = looks(["plain", still], ["held", held], ["moving", moving]);
  return { looks: shown, up, table, path, moving, grasp: grasps[0], upBefore: before?.up };
}

function rejectionShot(rejection, placed, stance) {
  const { part, others, path, point, grasp } = rejection;
  const shown = looks(["faint", placed], ["wrong", others], ["moving", [part]]);
  const { up, table } = stance ?? { up: finalUp };
  return { looks: shown, up, table, path, moving: [part], point, grasp, seeThrough: true };
}

// Of an overlap or an assumption, which may name parts that the plan leaves out.
function placeShot({ parts, point }) {
  const focus = parts.filter((name) => everything.includes(name));
  if (!focus.length) return wholeShot();
  const shown = looks(["faint", everything], ["moving", focus], ["wrong", focus.slice(0, 1)]);
  return { looks: shown, up: finalUp, point, seeThrough: true, focus };
}

// The parts that were in place when an attempt was made.
function placedBefore(attempt) {
  const placed = [attempt.stance.onto];
  for (let node = plan.attempts[attempt.parent]; node; node = plan.attempts[node.parent]) {
    placed.push(node.stance.onto, ...(plan.steps[node.step]?.moving ?? [node.part]));
  }
  return placed;
}

// For each step, the attempts that failed once the steps before it were made.
function rejectedByStep() {
  const rejected = Array.from({ length: Math.max(plan.steps.length, 1) }, () => []);
  for (const attempt of plan.attempts.filter((each) => each.rejection)) {
    let node = plan.attempts[attempt.parent];
    while (node && node.step === null) node = plan.attempts[node.parent];
    rejected[Math.min(node ? node.step + 1 : 0, rejected.length - 1)].push(attempt);
  }
  return rejected;
}
