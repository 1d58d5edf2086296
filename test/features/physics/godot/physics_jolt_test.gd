# @args --fixed-fps 60
# @setting physics/3d/physics_engine = "Jolt Physics"
extends "physics_suite.gd"
