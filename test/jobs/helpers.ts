import { inline } from "godotecs";

export const GRAVITY = 10;
export let difficulty = 1;
export const setDifficulty = (value) => (difficulty = value);

const half = inline((x: number) => x / 2);
export const fall = inline((seconds: number) => half(GRAVITY * seconds * seconds));
export const plain = (x: number) => x + 1;
