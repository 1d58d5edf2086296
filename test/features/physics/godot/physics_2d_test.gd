# @args --fixed-fps 60
extends "physics_suite.gd"


func _init():
	is_2d = true
	component = "Body2D"
	server = PhysicsServer2D
