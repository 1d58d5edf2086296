# @args --fixed-fps 60
# @setting physics/3d/physics_engine = "GodotPhysics3D"
extends "physics_suite.gd"
