// The 3D view with its controls, and the still pictures.

const byId = (id) => document.getElementById(id);
const STEP_SECONDS = 2.2;
const TURNING = 0.3; // of a step that begins with a turn
const RESTING = 0.15; // of each step, at its end

// The box that a shot needs, from the start of its path to the end.
function extent(stage, shot, explode = 0) {
  const box = new Box3();
  for (const progress of shot.path?.length ? [0, 0.5, 1] : [1]) {
    stage.show(shot, { progress, explode });
    box.union(stage.bounds(shot.focus ?? everything));
  }
  return box;
}

// The slider runs over the steps, or from 0 to 1 along the path of an inspected shot.
class Player {
  renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
  camera = new THREE.PerspectiveCamera(30);
  inspected = null;
  playingTo = null;

  constructor(stage, cards) {
    Object.assign(this, { stage, cards, slider: byId("time") });
    byId("view").append(this.renderer.domElement);
    this.renderer.setPixelRatio(devicePixelRatio);
    this.camera.up.copy(Z);
    this.orbit = new THREE.OrbitControls(this.camera, this.renderer.domElement);
    this.orbit.addEventListener("change", () => this.update());
    this.orbit.addEventListener("start", () => (this.steered = true));
    this.slider.oninput = () => this.seek(this.time);
    byId("explode").oninput = () => this.update();
    byId("play").onclick = () => (this.playingTo === null ? this.playOn() : this.seek(this.time));
    byId("back").onclick = () => this.playStep(this.step - 1);
    byId("next").onclick = () => this.playStep(this.step + 1);
    byId("whole").onclick = () => this.showWhole();
    this.showWhole();
    new ResizeObserver(() => this.resize()).observe(byId("view"));
  }

  get time() {
    return this.slider.valueAsNumber;
  }

  // A whole number is the end of the step before it.
  get step() {
    return this.inspected ? -1 : Math.max(Math.ceil(this.time) - 1, 0);
  }

  showWhole() {
    this.steered = false;
    this.inspect(wholeShot(), [plan.steps.length ? "The finished assembly" : "The assembly"]);
  }

  inspect(shot, caption) {
    const moves = shot.path?.length > 1;
    this.inspected = { shot, caption, moves };
    this.slider.max = moves ? 1 : plan.steps.length;
    this.slider.value = moves ? 0 : plan.steps.length;
    this.slider.disabled = byId("play").disabled = !moves && !plan.steps.length;
    byId("back").disabled = byId("next").disabled = !plan.steps.length;
    this.play(moves ? 1 : null);
  }

  seek(time, end = null) {
    if (!this.inspected?.moves) this.inspected = null;
    this.slider.value = time;
    this.play(end);
  }

  playOn() {
    const end = Number(this.slider.max);
    this.seek(this.time < end ? this.time : 0, end);
  }

  playStep(index) {
    const step = (index + plan.steps.length) % plan.steps.length;
    [this.inspected, this.slider.max] = [null, plan.steps.length];
    this.seek(step + 1e-6, step + 1);
  }

  // Plays until the slider is at `end`. Null stops.
  play(end) {
    cancelAnimationFrame(this.frame);
    this.playingTo = end;
    byId("play").textContent = end === null ? "Play" : "Pause";
    const [from, began] = [this.time, performance.now()];
    const tick = () => {
      this.slider.value = Math.min(from + (performance.now() - began) / 1000 / STEP_SECONDS, end);
      if (this.time >= end) return this.play(null);
      this.update();
      this.frame = requestAnimationFrame(tick);
    };
    if (end !== null) this.frame = requestAnimationFrame(tick);
    this.update();
  }

  moment() {
    if (this.inspected) return { ...this.inspected, progress: this.inspected.moves ? this.time : 1 };
    const [step, within] = [this.step, this.time - this.step];
    const turning = plan.steps[step].turn ? TURNING : 0;
    const turned = within < turning ? within / turning : 1;
    const progress = THREE.MathUtils.smoothstep(within, turning, 1 - RESTING);
    const caption = turned < 1 ? [`${step + 1}. Turn the work`] : stepTitle(step);
    return { shot: stepShot(step), caption, progress, turned };
  }

  update() {
    const { shot, caption, progress, turned } = this.moment();
    const explode = byId("explode").valueAsNumber;
    if (!this.steered) this.reframe(shot, explode);
    this.stage.show(shot, { progress, turned, explode });
    this.stage.draw(this.renderer, this.camera);
    byId("caption").replaceChildren(element("span", {}, caption));
    this.cards.forEach((card, index) => card.classList.toggle("current", index === this.step));
  }

  // Until the user moves the camera. All the steps share one framing, so that it holds still.
  reframe(shot, explode) {
    const { stage } = this;
    const add = (box, _, index) => box.union(extent(stage, stepShot(index)));
    this.film ??= plan.steps.reduce(add, new Box3());
    const box = this.inspected || explode ? extent(stage, shot, explode) : this.film;
    this.orbit.target.copy(stage.aim(this.camera, box));
  }

  resize() {
    const { clientWidth: width, clientHeight: height } = byId("view");
    if (!width || !height) return;
    this.renderer.setSize(width, height, false);
    this.camera.aspect = width / height;
    this.camera.updateProjectionMatrix();
    this.update();
  }
}

// Pictures are drawn as they scroll into sight, and all of them before printing.
function drawPictures(stage) {
  const renderer = new THREE.WebGLRenderer({ antialias: true, alpha: true });
  const camera = new THREE.PerspectiveCamera(20, 4 / 3);
  const draw = (canvas) => {
    if (!pictures.has(canvas)) return;
    const { shot, name, pose, eye, width } = pictures.get(canvas);
    if (shot) {
      stage.aim(camera, extent(stage, shot), EYE, 0.92);
      stage.show(shot, { progress: 0 });
    } else {
      stage.showAlone(name, pose);
      stage.aim(camera, stage.bounds([name]), vector(eye));
    }
    [canvas.width, canvas.height] = [width, 0.75 * width];
    renderer.setSize(canvas.width, canvas.height, false);
    stage.draw(renderer, camera);
    canvas.getContext("2d").drawImage(renderer.domElement, 0, 0);
    pictures.delete(canvas);
  };
  const seen = (entries) => entries.forEach((entry) => entry.isIntersecting && draw(entry.target));
  const observer = new IntersectionObserver(seen, { rootMargin: "200px" });
  for (const canvas of pictures.keys()) observer.observe(canvas);
  addEventListener("beforeprint", () => [...pictures.keys()].forEach(draw));
}

const cards = writePage();
byId("print").onclick = () => print();
// This stays if the browser has no WebGL, and the lines below fail.
byId("caption").textContent = "The pictures need WebGL, which this browser has not started.";
const stage = new Stage();
const player = new Player(stage, cards);
drawPictures(stage);
