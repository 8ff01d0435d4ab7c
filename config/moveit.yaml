# MoveIt's parameters. The URDF and SRDF are added from the cell file: see `zap urdf`.
/**:
  ros__parameters:
    robot_description_kinematics:
      ur_manipulator:
        kinematics_solver: kdl_kinematics_plugin/KDLKinematicsPlugin
        kinematics_solver_timeout: 0.05
    robot_description_planning:
      joint_limits:
        shoulder_pan_joint: {has_acceleration_limits: true, max_acceleration: 5.0}
        shoulder_lift_joint: {has_acceleration_limits: true, max_acceleration: 5.0}
        elbow_joint: {has_acceleration_limits: true, max_acceleration: 5.0}
        wrist_1_joint: {has_acceleration_limits: true, max_acceleration: 5.0}
        wrist_2_joint: {has_acceleration_limits: true, max_acceleration: 5.0}
        wrist_3_joint: {has_acceleration_limits: true, max_acceleration: 5.0}

    planning_pipelines:
      pipeline_names: [ompl]
    ompl:
      planning_plugins: [ompl_interface/OMPLPlanner]
      request_adapters:
        - default_planning_request_adapters/CheckStartStateBounds
        - default_planning_request_adapters/CheckStartStateCollision
      response_adapters:
        - default_planning_response_adapters/AddTimeOptimalParameterization
        - default_planning_response_adapters/ValidateSolution
    plan_request_params:
      planning_pipeline: ompl
      planning_time: 5.0
      planning_attempts: 1
      max_velocity_scaling_factor: 0.25
      max_acceleration_scaling_factor: 0.25

    moveit_controller_manager: moveit_simple_controller_manager/MoveItSimpleControllerManager
    moveit_simple_controller_manager:
      controller_names: [scaled_joint_trajectory_controller]
      scaled_joint_trajectory_controller:
        type: FollowJointTrajectory
        action_ns: follow_joint_trajectory
        default: true
        joints:
          - shoulder_pan_joint
          - shoulder_lift_joint
          - elbow_joint
          - wrist_1_joint
          - wrist_2_joint
          - wrist_3_joint
    trajectory_execution:
      allowed_start_tolerance: 0.01
      execution_duration_monitoring: false  # the speed slider stretches a motion
