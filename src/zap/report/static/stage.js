// Draws shots with three.js.

const style = getComputedStyle(document.documentElement);
const accent = (look) => new THREE.Color(style.getPropertyValue(`--${look}`).trim());
const ACCENTS = { moving: accent("moving"), held: accent("held"), wrong: accent("wrong") };
const PALETTE = [0xb9c2cc, 0xcfc6b4, 0xa9bfb4, 0xc3b8c9, 0x9fb0c2, 0xd0bdb8];
const MUTED = new THREE.Color(PALETTE[0]);
const Z = new Vector3(0, 0, 1);
const EYE = new Vector3(0.62, -1, 0.62);
const OUTLINED = 300000; // triangles; finding the edges of more would delay the page

function decode(base64, Type) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Type(bytes.buffer);
}

function unpack(mesh) {
  const vertices = new THREE.BufferAttribute(decode(mesh.vertices, Float32Array), 3);
  const faces = new THREE.BufferAttribute(decode(mesh.faces, mesh.wide ? Uint32Array : Uint16Array), 1);
  return new THREE.BufferGeometry().setAttribute("position", vertices).setIndex(faces);
}

function loadParts() {
  const meshes = JSON.parse(document.getElementById("meshes").textContent);
  let triangles = 0;
  for (const mesh of meshes) {
    mesh.geometry = unpack(mesh);
    triangles += mesh.geometry.index.count / 3;
  }
  return new Map(plan.parts.map((part, index) => {
    const mesh = meshes[part.mesh];
    const object = new THREE.Mesh(mesh.geometry, new THREE.MeshPhongMaterial({
      flatShading: true, side: THREE.DoubleSide,
      polygonOffset: true, polygonOffsetFactor: 1, polygonOffsetUnits: 1,
    }));
    if (triangles < OUTLINED) mesh.edges ??= sharpEdges(mesh.geometry);
    const ink = new THREE.LineBasicMaterial({ color: 0x1c242d, transparent: true });
    if (mesh.edges) object.add(new THREE.LineSegments(mesh.edges, ink));
    object.matrixAutoUpdate = false;
    const local = new Matrix4().setPosition(vector(mesh.origin));
    const home = poseMatrix(part.pose).multiply(local);
    const color = new THREE.Color(...(part.color ?? [PALETTE[index % PALETTE.length]]));
    return [part.name, { object, ink, local, home, color, box: boxOf(mesh.geometry, home) }];
  }));
}

// three.js merges vertices at four decimals, which in metres is too coarse for small parts.
const sharpEdges = (geometry) =>
  new THREE.EdgesGeometry(geometry.clone().scale(1e3, 1e3, 1e3), 30).scale(1e-3, 1e-3, 1e-3);

function boxOf(geometry, matrix) {
  const [box, point, { position }] = [new Box3(), new Vector3(), geometry.attributes];
  for (let index = 0; index < position.count; index++) {
    box.expandByPoint(point.fromBufferAttribute(position, index).applyMatrix4(matrix));
  }
  return box;
}

class Stage {
  parts = loadParts();
  scene = new THREE.Scene();
  work = new THREE.Group(); // the assembly frame, turned so that the shot's up is z
  light = new THREE.DirectionalLight(0xffffff, 0.48);

  constructor() {
    const box = this.box(everything);
    this.centre = box.getCenter(new Vector3());
    this.size = Math.max(...box.getSize(new Vector3()).toArray());
    this.table = new THREE.GridHelper(2 * this.size, 16, 0xc9d0d8, 0xdde2e8).rotateX(Math.PI / 2);
    const onTop = { depthTest: false, transparent: true };
    const dot = new THREE.MeshBasicMaterial({ color: 0xa00000, ...onTop });
    this.marker = new THREE.Mesh(new THREE.SphereGeometry(1, 16, 12), dot);
    const pen = new THREE.MeshBasicMaterial({ color: 0x9c4a00, ...onTop });
    this.trail = new THREE.Line(new THREE.BufferGeometry(), pen);
    this.arrow = new THREE.Mesh(new THREE.ConeGeometry(1.2, 4, 16), pen);
    for (const mark of [this.marker, this.trail, this.arrow]) mark.renderOrder = 1;
    this.work.matrixAutoUpdate = false;
    const glass = { color: 0x3a424c, flatShading: true, transparent: true, opacity: 0.55 };
    this.hand = new THREE.Mesh(new THREE.BufferGeometry(), new THREE.MeshPhongMaterial(glass));
    this.hand.matrixAutoUpdate = false;
    this.work.add(this.marker, this.trail, this.arrow, this.hand);
    for (const part of this.parts.values()) this.work.add(part.object);
    const sky = new THREE.HemisphereLight(0xffffff, 0x888888, 0.6);
    sky.position.copy(Z);
    this.scene.add(this.work, this.table, this.light, sky);
    this.spread = this.spreadOut();
  }

  box(names) {
    return names.reduce((box, name) => box.union(this.parts.get(name).box), new Box3());
  }

  // Where each part goes in the exploded view: away from the middle, and back along its path.
  spreadOut() {
    const away = (box) => box.getCenter(new Vector3()).sub(this.centre).multiplyScalar(0.5);
    const spread = new Map([...this.parts].map(([name, part]) => [name, away(part.box)]));
    for (const { moving, path } of plan.steps) {
      const middle = this.box(moving).getCenter(new Vector3());
      const back = middle.clone().applyMatrix4(poseMatrix(path[0])).sub(middle).multiplyScalar(0.5);
      for (const name of moving) spread.get(name).add(back);
    }
    return spread;
  }

  // `progress` runs along the shot's path, and `turned` from its `upBefore` to its `up`.
  show(shot, { progress = 1, turned = 1, explode = 0 } = {}) {
    const upright = (up) => new Quaternion().setFromUnitVectors(vector(up), Z);
    const rotation = upright(shot.upBefore ?? shot.up).slerp(upright(shot.up), turned);
    const centred = new Matrix4().setPosition(this.centre.clone().negate());
    this.work.matrix.makeRotationFromQuaternion(rotation).multiply(centred);
    this.table.visible = shot.table !== undefined && turned === 1 && !explode;
    this.table.position.z = (shot.table ?? 0) - this.centre.dot(vector(shot.up)) - 1e-3 * this.size;
    this.marker.visible = Boolean(shot.point) && !explode;
    if (shot.point) this.marker.position.fromArray(shot.point);

    const motion = shot.path?.length ? follow(shot.path, this.box(shot.moving)) : null;
    this.trail.visible = this.arrow.visible = Boolean(motion) && turned === 1 && !explode;
    if (motion && this.trailOf !== shot.path) this.drawTrail(shot, motion);
    this.hand.visible = Boolean(shot.grasp) && this.trail.visible;
    if (this.hand.visible) this.placeHand(shot.grasp, motion(progress));
    for (const [name, part] of this.parts) {
      const moves = motion && shot.moving.includes(name);
      part.object.visible = shot.looks.has(name) && !(moves && turned < 1);
      part.object.matrix.identity().setPosition(this.spread.get(name).clone().multiplyScalar(explode));
      if (moves) part.object.matrix.multiply(motion(progress));
      part.object.matrix.multiply(part.home);
      this.paint(part, shot.looks.get(name), shot);
    }
    this.scene.updateMatrixWorld(true);
  }

  placeHand({ pose, width }, moved) {
    const mesh = plan.hands[Math.trunc(1000 * width)];
    this.hand.geometry = mesh.geometry ??= unpack(mesh).translate(...mesh.origin);
    this.hand.matrix.multiplyMatrices(moved, poseMatrix(pose));
  }

  // Shows one part by itself, in the frame that `pose` takes to its mesh's.
  showAlone(name, pose) {
    this.show({ looks: looks(["plain", [name]]), up: [0, 0, 1] });
    const { object, local } = this.parts.get(name);
    object.matrix.copy(poseMatrix(pose).invert().multiply(local));
    this.scene.updateMatrixWorld(true);
  }

  paint({ object: { material }, ink, color }, look, { seeThrough, moving }) {
    material.color.copy(ACCENTS[look] ?? color);
    // The source's own colours must not be taken for accents.
    if (moving && !ACCENTS[look]) material.color.lerp(MUTED, 0.7);
    material.opacity = look === "faint" ? 0.15 : seeThrough && look === "wrong" ? 0.4 : 1;
    material.transparent = material.opacity < 1;
    material.depthWrite = !material.transparent;
    ink.opacity = look === "faint" ? 0.2 : 0.6;
  }

  // The way of the moving parts' middle, with an arrow at its end.
  drawTrail(shot, motion) {
    const middle = this.box(shot.moving).getCenter(new Vector3());
    const at = (_, index) => middle.clone().applyMatrix4(motion(index / 200)).sub(middle);
    const points = Array.from({ length: 201 }, at);
    this.trail.geometry.dispose();
    this.trail.geometry = new THREE.BufferGeometry().setFromPoints(points);
    this.trail.position.copy(middle);
    this.arrow.position.copy(middle);
    const heading = points[200].clone().sub(points[196]).normalize();
    this.arrow.quaternion.setFromUnitVectors(new Vector3(0, 1, 0), heading);
    this.trailOf = shot.path;
  }

  // The box round the named parts as they are shown now.
  bounds(names) {
    const shown = names.map((name) => this.parts.get(name).object).filter((each) => each.visible);
    return shown.reduce((box, object) => box.union(new Box3().setFromObject(object)), new Box3());
  }

  // Puts `camera` on the side of `eye`, where it sees all of `box`. Returns what it looks at.
  aim(camera, box, eye = EYE, margin = 1) {
    const { center, radius } = box.getBoundingSphere(new THREE.Sphere());
    const half = Math.atan(Math.tan((camera.fov * Math.PI) / 360) * Math.min(camera.aspect, 1));
    const distance = (margin * radius) / Math.sin(half);
    camera.up.copy(Z);
    camera.position.copy(eye).setLength(distance).add(center);
    camera.lookAt(center);
    [camera.near, camera.far] = [distance / 50, 10 * (distance + this.size)];
    camera.updateProjectionMatrix();
    return center;
  }

  draw(renderer, camera) {
    for (const mark of [this.marker, this.arrow]) {
      const distance = mark.getWorldPosition(new Vector3()).distanceTo(camera.position);
      mark.scale.setScalar((distance * camera.fov) / 6000); // the same size on the screen
    }
    this.light.position.set(-0.3, 0.5, 1).applyQuaternion(camera.quaternion);
    renderer.render(this.scene, camera);
  }
}
