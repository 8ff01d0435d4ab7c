// The 3D view. Its world is the bench's frame, about the middle of what the shot has in sight.

const ORBIT_KEYS = { ArrowLeft: [1, 0], ArrowRight: [-1, 0], ArrowUp: [0, 1], ArrowDown: [0, -1] };
const ZOOM_KEYS = { "+": 1.25, "=": 1.25, "-": 0.8 };
const CLEARANCE = 22; // pixels between an arrow's tip and the dot

function svg(name, attributes, ...children) {
  const node = document.createElementNS(byId("overlay").namespaceURI, name);
  for (const [key, value] of Object.entries(attributes)) node.setAttribute(key, value);
  node.append(...children);
  return node;
}

function ballOf(indices) {
  const centre = indices.reduce((sum, index) => sum.add(vector(data.centres[index])), new Vector3());
  centre.divideScalar(indices.length);
  const reach = (index) => centre.distanceTo(vector(data.centres[index])) + data.radii[index];
  return { centre, radius: Math.max(...indices.map(reach)) };
}

class View {
  canvas = document.querySelector("#view canvas");
  camera = new THREE.OrthographicCamera();
  steered = false; // the user has turned the camera, so it stays that way round

  constructor(painter, onPin) {
    Object.assign(this, { painter, onPin });
    this.camera.up.set(0, 0, 1);
    this.orbit = new THREE.OrbitControls(this.camera, this.canvas);
    this.orbit.addEventListener("change", () => this.redraw());
    this.orbit.addEventListener("start", () => (this.steered = true));
    this.canvas.onkeydown = (event) => this.press(event);
    new ResizeObserver(() => this.redraw()).observe(byId("view"));
  }

  press(event) {
    const [turn, zoom] = [ORBIT_KEYS[event.key], ZOOM_KEYS[event.key]];
    if ((!turn && !zoom) || event.ctrlKey || event.metaKey || event.altKey) return;
    event.preventDefault();
    this.steered = true;
    if (zoom) this.camera.zoom *= zoom;
    this.orbit.rotateLeft(0.2 * (turn?.[0] ?? 0));
    this.orbit.rotateUp(0.2 * (turn?.[1] ?? 0));
    this.redraw();
  }

  // `progress` runs along the shot's path or turn.
  show(shot, progress, explode) {
    if (!this.steered || String(shot.view) !== String(this.shot?.view)) {
      const eye = this.steered ? this.camera.position.sub(this.orbit.target) : vector(shot.eye);
      this.camera.position.copy(eye).setLength(shot.view[1]);
      this.camera.zoom = 1;
      this.orbit.target.set(0, 0, 0);
      this.camera.lookAt(this.orbit.target);
    }
    Object.assign(this, { shot, progress, explode });
    this.redraw();
  }

  redraw() {
    this.frame ??= requestAnimationFrame(() => this.draw());
  }

  draw() {
    this.frame = null;
    const { shot, progress, explode, canvas } = this;
    const { clientWidth: width, clientHeight: height } = canvas;
    if (!shot || !width || !height) return;
    const turn = (rows) => new Quaternion().setFromRotationMatrix(frameMatrix(rows)).normalize();
    const rotation = turn(shot.was ?? shot.bench).slerp(turn(shot.bench), progress);
    this.world = new Matrix4().makeRotationFromQuaternion(rotation);
    this.world.multiply(new Matrix4().setPosition(vector(shot.view[0]).negate()));
    const spreading = explode * Math.max(...data.exploded.map((each) => Math.hypot(...each)));
    const radius = 1.04 * (shot.view[1] + spreading);
    lens(this.camera, 2 * radius * Math.max(1, height / width), width / height).updateMatrixWorld();

    const motion = shot.path.length > 1 ? follow(shot.path, ballOf(shot.moving)) : null;
    this.shapes = this.placed(motion?.(progress));
    byId("overlay").replaceChildren(...(explode ? [] : this.marks(motion)));
    const ratio = Math.max(devicePixelRatio, 1.25);
    [canvas.width, canvas.height] = [Math.round(ratio * width), Math.round(ratio * height)];
    const inWorld = (shape) => ({ ...shape, matrix: this.world.clone().multiply(shape.matrix) });
    this.painter.paint(canvas, this.shapes.map(inWorld), this.camera);
  }

  // In the assembly frame.
  placed(moved) {
    const { shot, progress, explode } = this;
    const shapes = placedParts(shot.scene, (index) => {
      const apart = new Matrix4().setPosition(vector(data.exploded[index]).multiplyScalar(explode));
      return moved && shot.moving.includes(index) ? apart.multiply(moved) : apart;
    });
    if (explode) return shapes;
    if (progress === 1) shapes.push(...shot.scene.props.map(placedProp));
    if (shot.hand) shapes.push(placedProp(shot.hand));
    if (shot.hand && moved) shapes.at(-1).matrix.premultiply(moved);
    return shapes;
  }

  onScreen(point) {
    const { x, y } = point.clone().applyMatrix4(this.world).project(this.camera);
    return new THREE.Vector2((this.canvas.clientWidth * (1 + x)) / 2, (this.canvas.clientHeight * (1 - y)) / 2);
  }

  marks(motion) {
    const { shot, camera } = this;
    const dot = shot.point && this.onScreen(vector(shot.point));
    const marks = motion ? this.arrow(motion, dot) : [];
    if (dot) {
      const ring = (shot.radius * camera.zoom * this.canvas.clientHeight) / (2 * camera.top);
      marks.push(svg("circle", { class: "ring", cx: dot.x, cy: dot.y, r: Math.max(ring, 11) }));
      marks.push(svg("circle", { class: "dot", cx: dot.x, cy: dot.y, r: 5 }));
    }
    return shot === data.shots[data.whole] ? data.pins.map((pin) => this.pin(pin)) : marks;
  }

  // The way of the moving parts' middle. It stops short of the dot.
  arrow(motion, dot) {
    const { centre } = ballOf(this.shot.moving);
    const at = (_, index) => this.onScreen(centre.clone().applyMatrix4(motion(index / 60)));
    const way = Array.from({ length: 61 }, at);
    while (dot && way.length && way.at(-1).distanceTo(dot) < CLEARANCE) way.pop();
    const points = way.map(({ x, y }) => `${x},${y}`).join(" ");
    return way.length > 1 ? ["halo", "arrow"].map((kind) => svg("polyline", { class: kind, points })) : [];
  }

  pin({ number, point, shot }) {
    const { x, y } = this.onScreen(vector(point));
    const pin = svg("g", { class: "pin" }, svg("circle", { cx: x, cy: y, r: 10 }), svg("text", { x, y }, number));
    pin.onclick = () => this.onPin(shot);
    return pin;
  }
}
