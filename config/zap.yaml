# The nodes' parameters and their defaults. Copy this file and pass it as params_file.
# `ros2 param describe` and docs/ros.md say more.
/**:
  ros__parameters:
    source: example:stool
    units: ""
    cell: ""
    hardware: sim  # the launch always sets it

    # ida and executor
    model: ""
    parser_model: ""
    plans_folder: ~/.ros/zap/plans
    startup_timeout: 120.0

    # capture and sim_cell
    camera_namespace: camera
    max_frame_age: 3.0

    # sim_cell
    layout_seed: 1
    frame_rate: 3.0
    calibration_error: 0.0
    missing_parts: [""]
    stopped_cameras: [""]
    robot_state: running
    speed_slider: 1.0

    # viewer
    plan_folder: ""
