import "../../examples/swarm/main.ts";
