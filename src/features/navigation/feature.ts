import type { Feature } from "../../core/world/feature.ts";
import { FollowNavPath } from "./navigation.ts";

export const navigationFeature: Feature = { name: "navigation", systems: [FollowNavPath] };
