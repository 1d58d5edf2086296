import { Command, InvalidArgumentError } from "commander";

/** The argument parser of `npm SCRIPT`. A usage error is one line that points to --help. */
export function createNpmCommand(script: string): Command {
  const name = `npm ${script} --`;
  return new Command(name).configureOutput({
    outputError(message, write) {
      const reason = message.trim().replace(/^error: |\.$/g, "");
      write(`E190: ${reason}. See "${name} --help".\n`);
    },
  });
}

/** Parses an option's value as an integer from 1 to `maximum`. */
export function createCountParser(maximum: number): (text: string) => number {
  return (text) => {
    if (/^\d+$/.test(text) && Number(text) >= 1 && Number(text) <= maximum) return Number(text);
    throw new InvalidArgumentError(`Expected an integer from 1 to ${maximum}.`);
  };
}
