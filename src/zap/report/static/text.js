// The written half of the page. Strings only ever become text nodes, never markup.

const LEVELS = {
  sequenced: "Every step has a free path and ends touching the work. It may not stand by itself.",
  stable: "Every step has a free path and stands under gravity, with the holds that it lists.",
  "robot-ready": "Every step has a free path, stands by itself, and has a grasp and an arm motion.",
};
const LISTED = 200; // rejected candidates of one step
const pictures = new Map(); // canvas -> what it is to show, until player.js has drawn that

function element(tag, properties, ...children) {
  const node = Object.assign(document.createElement(tag), properties);
  node.append(...children.flat(Infinity).filter(Boolean));
  return node;
}

const p = (className, ...children) => element("p", { className }, children);
const list = (items) => element("ul", {}, items.map((item) => element("li", {}, item)));
const link = (onclick, ...children) => element("button", { className: "link", onclick }, children);
const section = (id, title, ...children) =>
  element("section", { id }, element("h2", {}, title), children);
const named = (...names) => names.map((name, n) => [n > 0 && ", ", element("b", {}, name)]);
const count = (number, noun) => `${number} ${noun}${number === 1 ? "" : "s"}`;
const digits = (number, precision) => String(Number(number.toPrecision(precision)));
const mm = (...lengths) => `${lengths.map((each) => digits(1000 * each, 4)).join(" × ")} mm`;

function picture(subject, label, width = 640) {
  const canvas = element("canvas", { className: "picture", role: "img", ariaLabel: label });
  pictures.set(canvas, { ...subject, width });
  return canvas;
}

function direction(values) {
  const axis = values.findIndex((value) => Math.abs(value) > 0.9999);
  if (axis >= 0) return (values[axis] > 0 ? "+" : "−") + "xyz"[axis];
  return `(${values.map((value) => value.toFixed(2)).join(", ")})`;
}

function summary() {
  const { status, level, steps, effort, assembly } = plan;
  const conditional = status === "conditional";
  const verdicts = { no_plan: "no plan", out_of_budget: "out of time", conditional: `conditional, ${level}` };
  const verdict = verdicts[status] ?? level;
  const facts = [
    count(plan.parts.length, "part"),
    steps.length && count(steps.filter((step) => step.turn).length, "turn"),
    steps.length && `${count(steps.filter((step) => step.hold.length).length, "step")} with a hold`,
    `tolerance ${mm(plan.tolerance)}`,
    `contact gap ${mm(plan.contact_gap)}`,
    effort.seconds && `searched for ${digits(effort.seconds, 2)} s`,
    count(effort.backtracks, "backtrack"),
  ];
  const overview = Object.assign(picture({ shot: wholeShot() }, "The assembly", 960), { id: "overview" });
  return [
    p("", element("span", { className: `status ${status}` }, verdict), " ", LEVELS[level]),
    p("hold", conditional && "That is so only if the assumptions below hold. No robot builds it until then."),
    p("", assembly.goal && `Goal: ${assembly.goal}`),
    p("soft", facts.filter(Boolean).join(" · ")),
    overview,
  ];
}

function stepTitle(index) {
  const { part, moving } = plan.steps[index];
  const rest = moving.filter((name) => name !== part);
  return [`${index + 1}. Add `, named(part), rest.length > 0 && [" with ", named(...rest)]];
}

function describePath(path) {
  const rotations = path.map((pose) => new Quaternion().fromArray(pose, 3).normalize());
  const angle = rotations.slice(1).reduce((sum, each, n) => sum + each.angleTo(rotations[n]), 0);
  if (angle > 2 * Math.PI) return `Motion: screwed in by ${digits(angle / 2 / Math.PI, 2)} turns.`;
  if (angle > 0.01) return `Motion: rotates by ${digits((angle * 180) / Math.PI, 2)}° on the way.`;
  const legs = path.slice(1).map((pose, n) => vector(pose).sub(vector(path[n])));
  const words = legs.map((leg) => `${mm(leg.length())} along ${direction(leg.normalize().toArray())}`);
  return `Motion: ${words.join(", then ")}.`;
}

function rejectionLink(rejection, shot) {
  const { part, check, reason, path } = rejection;
  const motion = path.length > 1 && ` ${describePath(path)}`;
  const words = () => [
    !reason.includes(part) && [named(part), ": "],
    reason,
    element("span", { className: "soft" }, ` Check: ${check}.`, motion),
  ];
  return link(() => player.inspect(shot(), words()), words());
}

function rejectedList(attempts) {
  const links = attempts.slice(0, LISTED).map((attempt) => {
    const shot = () => rejectionShot(attempt.rejection, placedBefore(attempt), attempt.stance);
    return rejectionLink(attempt.rejection, shot);
  });
  const more = attempts.length > LISTED && p("soft", "The rest are in plan.json.");
  const title = element("summary", {}, count(attempts.length, "rejected candidate"));
  return attempts.length > 0 && element("details", {}, title, list(links), more);
}

function stepCard(step, index, rejected) {
  const onclick = () => player.playStep(index);
  const clamp = [named(step.onto), ` with ${direction(step.up)} up.`];
  const words = [
    element("h3", {}, link(onclick, stepTitle(index))),
    step.still.length === 1 && p("turn", "Clamp ", clamp),
    step.turn && p("turn", "Turn the work: clamp ", clamp),
    p("", step.rationale),
    p("soft", describePath(step.path)),
    step.carry.length > 0 && p("hold", "Carry it by ", named(step.part, ...step.carry), "."),
    step.hold.length > 0 && p("hold", "Then hold ", named(...step.hold), "."),
    rejectedList(rejected),
  ];
  const canvas = Object.assign(picture({ shot: stepShot(index) }, `Step ${index + 1}`), { onclick });
  return element("article", { className: "step" }, canvas, element("div", {}, words));
}

function blockedSection({ parts, reason, rejections }) {
  const links = rejections.map((each) => rejectionLink(each, () => rejectionShot(each, parts)));
  const stuck = parts.length > 0 && p("", "Stuck: ", named(...parts));
  return section("blocked", "Why there is no plan", p("", reason), stuck, list(links));
}

function assumptionSection() {
  const items = plan.assumptions.map((assumption) => {
    const { kind, parts, reason, accepted } = assumption;
    const state = element("span", { className: "soft" }, ` (${kind}, ${accepted ? "" : "not yet "}accepted)`);
    const words = () => [named(...parts), ": ", reason, state.cloneNode(true)];
    return element("li", {}, link(() => player.inspect(placeShot(assumption), words()), words()));
  });
  return section("assumptions", "Assumptions", element("ol", {}, items));
}

function interferenceSection() {
  const links = plan.interferences.map((entry) => {
    const [first, second] = entry.parts;
    const words = () => [named(first), " and ", named(second), ` overlap by ${mm(entry.depth)}.`];
    return link(() => player.inspect(placeShot(entry), words()), words());
  });
  return section("interferences", "Parts that overlap when assembled", list(links));
}

function interfaceTable(interfaces) {
  const row = (tag, cells) => element("tr", {}, cells.map((cell) => element(tag, {}, cell)));
  const rows = interfaces.map(({ id, name, feature }) => {
    const section = feature.diameter ? `⌀ ${mm(feature.diameter)}` : mm(feature.length, feature.width);
    const label = name ? `${id}: ${name}` : id;
    return row("td", [label, section, feature.depth && mm(feature.depth), feature.ends.join(" ")]);
  });
  const table = element("table", {}, row("th", ["Interface", "Section", "Depth", "End"]), rows);
  return element("details", {}, element("summary", {}, count(rows.length, "interface")), table);
}

function dossierCard({ frames, sem_sum: said, phys_prop: measured, interfaces }) {
  const names = Object.keys(frames);
  const [name, pose] = Object.entries(frames)[0];
  const viewpoints = { front: [0.3, -1, 0.35], side: [1, 0.3, 0.35], top: [0, -0.2, 1] };
  const views = Object.entries(viewpoints).map(([view, eye]) => {
    const caption = element("figcaption", { className: "soft" }, view);
    return element("figure", {}, picture({ name, pose, eye }, `${name}, ${view}`, 320), caption);
  });
  const volume = measured.volume && ` · ${digits(1e6 * measured.volume, 3)} cm³`;
  return element(
    "article",
    {},
    element("h3", {}, named(...names)),
    said && p("", `${said.name} (${said.color}, ${said.material}): ${said.role}`),
    p("soft", `${count(names.length, "piece")} · `, mm(...measured.bounding_box), volume),
    element("div", { className: "views" }, views),
    interfaces.length > 0 && interfaceTable(interfaces),
  );
}

function partsSection({ summary, relations, dossiers }) {
  const related = relations.map(({ part, to, how }) => [named(part), " to ", named(to), `: ${how}`]);
  return section("parts", "Parts", p("", summary), list(related), dossiers.map(dossierCard));
}

function writePage() {
  const rejected = rejectedByStep();
  const cards = plan.steps.map((step, index) => stepCard(step, index, rejected[index]));
  const sections = [
    plan.blocked && blockedSection(plan.blocked),
    plan.assumptions.length && assumptionSection(),
    plan.notes.length && section("notes", "Notes", list(plan.notes)),
    plan.interferences.length && interferenceSection(),
    cards.length && section("steps", "Steps", cards),
    !cards.length && rejected[0].length && section("tried", "Tried", rejectedList(rejected[0])),
    plan.manual && partsSection(plan.manual),
  ];
  document.querySelector("header").append(...summary());
  document.querySelector("main").append(...sections.filter(Boolean));
  return cards;
}
