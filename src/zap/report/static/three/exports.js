// All that the report uses of three.js. `make three` bundles it into three.min.js.
export {
  BufferAttribute, BufferGeometry, DepthTexture, DoubleSide, Matrix4, Mesh, NearestFilter,
  NoBlending, OrthographicCamera, PlaneGeometry, Quaternion, REVISION, Scene, ShaderMaterial,
  Vector2, Vector3, WebGLRenderer, WebGLRenderTarget,
} from "three";
export { OrbitControls } from "three/addons/controls/OrbitControls.js";
