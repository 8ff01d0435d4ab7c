// Poses and paths, as docs/plan-format.md defines them.

const { Matrix4, Quaternion, Vector3 } = THREE;
const vector = (values) => new Vector3().fromArray(values);

function poseMatrix(pose) {
  const rotation = new Quaternion().fromArray(pose, 3).normalize();
  return new Matrix4().makeRotationFromQuaternion(rotation).setPosition(vector(pose));
}

// The constant screw from one pose to the next, as a function of its fraction.
function screw(from, to) {
  const change = to.clone().multiply(from.clone().invert());
  const shift = new Vector3().setFromMatrixPosition(change);
  const { x, y, z, w } = new Quaternion().setFromRotationMatrix(change);
  const axis = new Vector3(x, y, z).multiplyScalar(w < 0 ? -1 : 1);
  const angle = 2 * Math.atan2(axis.length(), Math.abs(w));
  if (angle < 1e-6) {
    return (t) => new Matrix4().setPosition(shift.clone().multiplyScalar(t)).multiply(from);
  }
  const along = shift.clone().projectOnVector(axis.normalize());
  const across = shift.clone().sub(along);
  const centre = axis.clone().cross(across).divideScalar(Math.tan(angle / 2)).add(across);
  centre.divideScalar(2);
  return (t) => {
    const turn = new Matrix4().makeRotationAxis(axis, angle * t);
    const position = centre.clone().sub(centre.clone().applyMatrix4(turn));
    return turn.setPosition(position.addScaledVector(along, t)).multiply(from);
  };
}

// A whole path as a function from 0 to 1, at a roughly even pace for a part that fills this ball.
function follow(path, { centre, radius }) {
  const poses = path.map(poseMatrix);
  const legs = poses.slice(1).map((pose, index) => screw(poses[index], pose));
  if (!legs.length) return () => new Matrix4();
  const at = (leg, t, point) => point.clone().applyMatrix4(leg(t));
  const length = (leg, point) => at(leg, 0, point).distanceTo(at(leg, 1, point));
  const [low, high] = [-1, 1].map((side) => centre.clone().addScalar((side * radius) / 2));
  const lengths = legs.map((leg) => length(leg, low) + length(leg, high) + 1e-12);
  const total = lengths.reduce((a, b) => a + b);
  return (fraction) => {
    let left = fraction * total;
    let index = 0;
    while (index < legs.length - 1 && left > lengths[index]) left -= lengths[index++];
    return legs[index](Math.min(left / lengths[index], 1));
  };
}

// The matrix that takes these rows to x, y and z.
const frameMatrix = (rows) => new Matrix4().makeBasis(...rows.map(vector)).transpose();
