kinematics:
  shoulder:
    x: 0
    y: 0
    z: 0.1626473
    roll: -0
    pitch: 0
    yaw: -6.2e-08
  upper_arm:
    x: 0.0002131
    y: 0
    z: 0
    roll: 1.5715208
    pitch: 0
    yaw: 3.41e-06
  forearm:
    x: -0.4252716
    y: 0
    z: 0
    roll: 3.1391327
    pitch: -3.1404521
    yaw: 3.1415813
  wrist_1:
    x: -0.3925384
    y: -0.0007212
    z: 0.1337465
    roll: 0.0053917
    pitch: -0.0013044
    yaw: -4e-06
  wrist_2:
    x: 8.3e-05
    y: -0.0995871
    z: 0.0001204
    roll: 1.5695876
    pitch: 0
    yaw: 1.7e-06
  wrist_3:
    x: -5.9e-05
    y: 0.0994926
    z: -0.0001137
    roll: 1.5696538
    pitch: 3.141592653589793
    yaw: -3.1415921
  hash: calib_10203040506070809012
