// Draws scenes in flat tones with inked edges. zap/export/raster.py does the same for the PDF.
// Each layer is first drawn as normals, numbers and depths, in which the edges are then found.

const byId = (id) => document.getElementById(id);
const data = JSON.parse(byId("data").textContent);

const SURFACE = {
  vertexShader: `
    varying vec3 seen;
    void main() {
      seen = (modelViewMatrix * vec4(position, 1.)).xyz;
      gl_Position = projectionMatrix * vec4(seen, 1.);
    }`,
  fragmentShader: `
    uniform vec2 codes; // the shape's number and its look, both from 1
    varying vec3 seen;
    void main() {
      vec3 normal = normalize(cross(normalize(dFdx(seen)), normalize(dFdy(seen))));
      gl_FragColor = vec4(.5 + .5 * normal.xy, codes / 255.);
    }`,
  side: THREE.DoubleSide,
  blending: THREE.NoBlending,
};

const INKING = {
  vertexShader: "void main() { gl_Position = vec4(position.xy, 0., 1.); }",
  fragmentShader: `
    uniform sampler2D surface, depth, solidDepth;
    uniform vec3 colours[${data.colours.length}];
    uniform float range, opacity; // the depth's range in pixels; less than 1 for a ghost
    vec3 normalOf(vec4 texel) {
      vec2 xy = 2. * texel.xy - 1.;
      return vec3(xy, sqrt(max(1. - dot(xy, xy), 0.)));
    }
    bool edgeAlong(ivec2 at, ivec2 by, vec4 here, float away) {
      ivec2 before = max(at - by, 0), after = min(at + by, textureSize(depth, 0) - 1);
      vec4 a = texelFetch(surface, before, 0), b = texelFetch(surface, after, 0);
      if (a.z != here.z || b.z != here.z) return true;
      if (dot(normalOf(here), normalOf(b)) < .8) return true;
      float bend = texelFetch(depth, before, 0).x + texelFetch(depth, after, 0).x - 2. * away;
      return before != at && after != at && abs(bend) * range * max(normalOf(here).z, .1) > 2.;
    }
    void main() {
      ivec2 at = ivec2(gl_FragCoord.xy);
      vec4 here = texelFetch(surface, at, 0);
      if (here.w == 0.) discard;
      float away = texelFetch(depth, at, 0).x;
      if (opacity < 1. && away > texelFetch(solidDepth, at, 0).x - .5 / range) discard;
      float light = max(dot(normalOf(here), normalize(vec3(-.35, .6, .72))), 0.);
      vec3 colour = colours[int(here.w * 255. - .5)] * (.68 + .32 * light);
      if (!edgeAlong(at, ivec2(1, 0), here, away) && !edgeAlong(at, ivec2(0, 1), here, away))
        gl_FragColor = vec4(colour, opacity);
      else
        gl_FragColor = vec4(opacity < 1. ? .55 * colour + .2 : vec3(.11, .14, .18), 1.);
    }`,
  transparent: true,
  depthTest: false,
};

function decode(base64, Type) {
  const text = atob(base64);
  const bytes = new Uint8Array(text.length);
  for (let index = 0; index < text.length; index++) bytes[index] = text.charCodeAt(index);
  return new Type(bytes.buffer);
}

function unpack({ vertices, faces, wide, low, scale }) {
  const steps = decode(vertices, Uint16Array);
  const points = new Float32Array(steps.length);
  for (let n = 0; n < steps.length; n++) points[n] = low[n % 3] + scale[n % 3] * steps[n];
  const index = new THREE.BufferAttribute(decode(faces, wide ? Uint32Array : Uint16Array), 1);
  const position = new THREE.BufferAttribute(points, 3);
  return new THREE.BufferGeometry().setAttribute("position", position).setIndex(index);
}

// A look is a letter: "a" for the first colour, "A" for its ghost, and "." for none.
const placedProp = ({ mesh, look, matrix }) => ({ mesh, look, matrix: new Matrix4().fromArray(matrix) });

// `displace` gives a further motion for a part's index, or nothing.
function placedParts({ looks, moved }, displace = () => null) {
  return data.parts.flatMap((part, index) => {
    if (looks[index] === ".") return [];
    const shape = placedProp({ ...part, look: looks[index] });
    for (const motion of [moved[index] && poseMatrix(moved[index]), displace(index)]) {
      if (motion) shape.matrix.premultiply(motion);
    }
    return [{ ...shape, name: part.name }];
  });
}

class Painter {
  objects = [];
  targets = [0, 1].map(() => new THREE.WebGLRenderTarget(1, 1, {
    depthTexture: new THREE.DepthTexture(1, 1),
    minFilter: THREE.NearestFilter,
    magFilter: THREE.NearestFilter,
  }));

  constructor(context) {
    this.renderer = new THREE.WebGLRenderer({ canvas: context.canvas, context });
    const rgb = (hex) => vector([1, 3, 5].map((at) => parseInt(hex.slice(at, at + 2), 16) / 255));
    const uniforms = { surface: {}, depth: {}, solidDepth: {}, range: {}, opacity: {} };
    uniforms.colours = { value: data.colours.map(rgb) };
    this.ink = new THREE.Mesh(new THREE.PlaneGeometry(2, 2), new THREE.ShaderMaterial({ ...INKING, uniforms }));
    this.ink.frustumCulled = false;
    this.renderer.autoClear = false;
  }

  // Into a 2D canvas, at that canvas's size. The camera is orthographic.
  paint(canvas, shapes, camera) {
    const { renderer } = this;
    const { width, height } = canvas;
    if (renderer.domElement.width !== width || renderer.domElement.height !== height) {
      renderer.setSize(width, height, false);
      for (const target of this.targets) target.setSize(width, height);
    }
    this.clear(null, 0xffffff, 1);
    const pixel = (camera.top - camera.bottom) / camera.zoom / height;
    this.ink.material.uniforms.range.value = (camera.far - camera.near) / pixel;
    this.layer(shapes.filter(({ look }) => look >= "a"), camera, this.targets[0], 1);
    for (const plain of [true, false]) {
      const ghosts = shapes.filter(({ look }) => look < "a" && (look === "A") === plain);
      if (ghosts.length) this.layer(ghosts, camera, this.targets[1], 0.28);
    }
    canvas.getContext("2d").drawImage(renderer.domElement, 0, 0);
  }

  clear(target, colour, alpha) {
    this.renderer.setRenderTarget(target);
    this.renderer.setClearColor(colour, alpha);
    this.renderer.clear();
  }

  layer(shapes, camera, target, opacity) {
    const scene = new THREE.Scene();
    for (const [index, shape] of shapes.entries()) scene.add(this.object(shape, index));
    this.clear(target, 0, 0);
    this.renderer.render(scene, camera);
    const { uniforms } = this.ink.material;
    uniforms.surface.value = target.texture;
    uniforms.depth.value = target.depthTexture;
    uniforms.solidDepth.value = this.targets[0].depthTexture;
    uniforms.opacity.value = opacity;
    this.renderer.setRenderTarget(null);
    this.renderer.render(this.ink, camera);
  }

  object({ mesh, look, matrix }, index) {
    const uniforms = { codes: { value: new THREE.Vector2() } };
    const object = (this.objects[index] ??= new THREE.Mesh(undefined, new THREE.ShaderMaterial({ ...SURFACE, uniforms })));
    object.geometry = data.meshes[mesh].geometry ??= unpack(data.meshes[mesh]);
    object.material.uniforms.codes.value.set(1 + (index % 255), look.toLowerCase().charCodeAt(0) - 96);
    object.matrixAutoUpdate = object.frustumCulled = false;
    object.matrix.copy(matrix);
    object.matrixWorldNeedsUpdate = true;
    return object;
  }
}

// Null if the browser has no WebGL. The words then work without the pictures.
function startPainter() {
  const context = document.createElement("canvas").getContext("webgl2", { antialias: false, depth: false });
  return context && new Painter(context);
}

// Looks along its −z, and sees all of the assembly in depth.
function lens(camera, height, aspect) {
  const depth = Math.max(8 * data.shots[data.whole].view[1], 2 * height);
  const [top, right] = [height / 2, (aspect * height) / 2];
  Object.assign(camera, { top, bottom: -top, right, left: -right, near: -depth, far: depth });
  camera.updateProjectionMatrix();
  return camera;
}
