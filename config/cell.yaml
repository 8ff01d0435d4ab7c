# The work cell, for simulation and hardware alike. docs/cell.md describes every key.
# Metres and radians, in the cell frame: z points up and the table top is z = 0.
# A pose is [x, y, z, qx, qy, qz, qw].

table:
  low: [-0.3, -0.7]
  high: [1.1, 0.8]

robot:
  base: [0, 0, 0, 0, 0, 0, 1]  # the UR5e's base_link
  park: [-1.5708, -1.9, 1.7, -1.3708, -1.5708, 0]  # joint angles that leave the cameras' view free
  tcp: [0, 0, 0.174, 0, 0, 0, 1]  # the closed fingertips in tool0; the fingers close along x
  payload: {mass: 0.925, center: [0, 0, 0.06]}  # the gripper, in kilograms and in tool0

gripper:
  driver: robotiq_85_driver  # or ros2_control
  port: /dev/ttyUSB0

fixture:  # the plate that a printed fixture is bolted to
  pose: [0.48, -0.26, 0.01, 0, 0, 0, 1]  # the middle of its top face
  size: [0.18, 0.18, 0.01]

parts_area:
  low: [0.30, -0.12]
  high: [0.66, 0.36]

# RealSense D435s. Intrinsics and pose are those of the colour camera, to which depth is aligned.
# The pose is that of its optical frame: z forward, x right, y down.
cameras:
  - name: front
    serial: ""  # on hardware, as `rs-enumerate-devices -s` prints it
    intrinsics: {width: 1280, height: 720, fx: 920, fy: 920, cx: 639.5, cy: 359.5}
    pose: [1, 0.02, 0.42, -0.638032, -0.638032, 0.304821, 0.304821]
  - name: side
    serial: ""
    intrinsics: {width: 1280, height: 720, fx: 920, fy: 920, cx: 639.5, cy: 359.5}
    pose: [0.48, 0.68, 0.42, 0, 0.883416, -0.468589, 0]
  - name: top
    serial: ""
    intrinsics: {width: 1280, height: 720, fx: 920, fy: 920, cx: 639.5, cy: 359.5}
    pose: [0.48, 0.03, 0.72, 0.707107, 0.707107, 0, 0]

# Boxes that the robot keeps clear of, such as camera stands. `pose` is the middle of the top face.
# obstacles:
#   - {name: stand, pose: [1.05, 0.02, 0.4, 0, 0, 0, 1], size: [0.04, 0.04, 0.4]}

# For a real arm, append the file that ur_calibration writes. It starts with `kinematics:`.
