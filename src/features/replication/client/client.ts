import { EcsError, formatValue, validateOptions } from "../../../core/errors.ts";
import { FixedConfig } from "../../../core/schema/core-components.ts";
import { system } from "../../../core/systems/system.ts";
import type { World } from "../../../core/world/world.ts";
import { HEARTBEAT_SECONDS, ReplicationEndpoint } from "../replication-endpoint.ts";
import { type BitReader, MALFORMED } from "../wire/bits.ts";
import type { Input } from "../wire/inputs.ts";
import { type Transport, PacketKind } from "../wire/protocol.ts";
import { Schema, writeDefinitions } from "../wire/schema.ts";
import { Inbox } from "./inbox.ts";
import { Interpolation } from "./interpolation.ts";
import { Prediction } from "./prediction.ts";
import { Replicas } from "./replicas.ts";

const DEFAULT_INTERPOLATION_TICKS = 3;
const MAX_INTERPOLATION_TICKS = 60;
const MAX_STEPS_PER_SECOND = 1000;

/** The options of `ReplicationClient`. */
export interface ClientOptions {
  /** The server's peer id. Defaults to 1. */
  readonly server?: number;
  /** The interpolation delay of entities that this client does not own. 0 applies each transform on arrival. */
  readonly interpolationTicks?: number;
  /** Called when the server has accepted this client. */
  readonly onJoin?: () => void;
  /** Called when this client has left the server. */
  readonly onLeave?: () => void;
  /** Called when the server rejects this client. By default, `error` is reported to the world's error handler. */
  readonly onRefuse?: (error: EcsError) => void;
}

/** The state that exists from joining a server until leaving it. */
interface Connection {
  readonly session: number;
  readonly peer: number;
  readonly stepsPerSecond: number;
  readonly inbox: Inbox;
  readonly interpolation: Interpolation;
  readonly replicas: Replicas;
  readonly prediction: Prediction;
}

/** Replicates a server's entities into a world, and sends inputs to it. Joins and rejoins automatically. */
export class ReplicationClient extends ReplicationEndpoint {
  private readonly options: ClientOptions;
  private readonly server: number;
  private readonly delayTicks: number;
  private readonly removeReplacedListener: () => void;
  /** `connection` receives packets, and `appliedConnection` is the one the world reflects. `beginStep` syncs them. */
  private connection: Connection | undefined = undefined;
  private appliedConnection: Connection | undefined = undefined;
  private attemptId = 0;
  private nextHelloTick = 0;
  private nextReportTick = 0;
  private pendingRejection: EcsError | undefined = undefined;
  private lastRejectionMessage = "";

  constructor(world: World, transport: Transport, options: ClientOptions = {}) {
    super(world, transport);
    validateOptions(options, ["server", "interpolationTicks", "onJoin", "onLeave", "onRefuse"], "ReplicationClient");
    const { server = 1, interpolationTicks: delayTicks = DEFAULT_INTERPOLATION_TICKS } = options;
    if (!(Number.isInteger(delayTicks) && delayTicks >= 0 && delayTicks <= MAX_INTERPOLATION_TICKS)) {
      throw new EcsError(
        "E600",
        `Replication: the interpolation delay must be an integer from 0 to ${MAX_INTERPOLATION_TICKS} ticks, received ${formatValue(delayTicks)}.`,
      );
    }
    this.options = options;
    this.server = server;
    this.delayTicks = delayTicks;
    this.resetConnection();
    // A restore or a load replaces the replicas that this connection created.
    this.removeReplacedListener = world.onReplaced(() => this.resetConnection());
    this.addSystems(
      () => this.beginStep(),
      () => this.endStep(),
      system("ecs.NetInterpolate", { place: "first", onUpdate: ({ alpha }) => this.interpolateFrame(alpha) }),
    );
  }

  /** Whether the server has accepted this client. */
  get isJoined(): boolean {
    return this.appliedConnection !== undefined;
  }

  /** This client's peer id, as stored in `NetworkOwner.peer`. It is 0 until the client has joined. */
  get peer(): number {
    return this.appliedConnection?.peer ?? 0;
  }

  /** The number of replicated entities on this client. */
  get entityCount(): number {
    return this.appliedConnection?.replicas.count ?? 0;
  }

  /** Handles a packet that the transport received from `peer`. */
  receive(peer: number, bytes: Uint8Array): void {
    this.channel.receivePacket(bytes, (kind, reader) => {
      if (peer !== this.server) throw MALFORMED;
      const id = reader.readBits(32);
      const { connection } = this;
      if (kind === PacketKind.welcome || kind === PacketKind.reject) {
        if (connection || id !== this.attemptId) return;
        if (kind === PacketKind.welcome) this.connection = this.readWelcome(reader);
        else this.pendingRejection = this.readRejection(reader);
      } else if (kind === PacketKind.disconnect) {
        if (connection?.session === id) this.resetConnection();
      } else if (kind === PacketKind.state || kind === PacketKind.fragment) {
        if (connection?.session === id) connection.inbox.readBatch(reader, kind === PacketKind.fragment);
      } else {
        throw MALFORMED;
      }
    });
  }

  /** Disconnects from the server, and destroys all replicas. */
  override dispose(): void {
    if (this.connection) {
      this.channel.beginPacket(PacketKind.disconnect).writeBits(this.connection.session, 32);
      this.channel.sendPacket(this.server, true);
    }
    const { appliedConnection } = this;
    this.connection = this.appliedConnection = undefined;
    this.removeReplacedListener();
    super.dispose();
    if (!this.world.isDisposed) appliedConnection?.replicas.destroyAll();
  }

  protected get schema(): Schema | undefined {
    return this.appliedConnection?.inbox.schema;
  }

  protected queueInput(input: Input): boolean {
    return this.appliedConnection!.prediction.queueInput(input);
  }

  private resetConnection(): void {
    this.connection = undefined;
    // The world's seeded generator would produce the same id in every run.
    this.attemptId = (Math.random() * 2 ** 32) | 0;
    this.nextHelloTick = 0;
  }

  private readWelcome(reader: BitReader): Connection {
    const session = reader.readBits(32);
    const peer = reader.readVarint();
    const stepsPerSecond = reader.readDouble();
    if (!(stepsPerSecond >= 1 && stepsPerSecond <= MAX_STEPS_PER_SECOND)) throw MALFORMED;
    const inbox = new Inbox(Schema.fromWelcome(this.definitions.types, reader));
    const interpolation = new Interpolation(this.world.state, this.delayTicks, this.reportError);
    const replicas = new Replicas(this.world, inbox, peer, interpolation, this.reportError);
    const runInput = (input: Input, isReplay: boolean): void =>
      this.handlers.runHandler(input, { peer, delta: 1 / stepsPerSecond, isReplay }, this.reportError);
    return {
      session,
      peer,
      stepsPerSecond,
      inbox,
      interpolation,
      replicas,
      prediction: new Prediction(replicas, runInput),
    };
  }

  private readRejection(reader: BitReader): EcsError {
    const clientOnlyType = this.definitions.types[reader.readVarint() - 1];
    const reason = [clientOnlyType?.name, reader.readString().slice(0, 300)].filter(Boolean).join(" ");
    return new EcsError(
      "E608",
      `Replication: the server rejected this client: ${reason}. Run the same version of the game on both.`,
    );
  }

  private beginStep(): void {
    this.tick++;
    if (this.definitions.hasChanged()) this.resetConnection();
    if (this.appliedConnection !== this.connection) this.applyConnectionChange();
    if (this.pendingRejection) this.notifyRejection(this.pendingRejection);
    if (!this.appliedConnection) return;
    const { inbox, interpolation, replicas, prediction } = this.appliedConnection;
    interpolation.advanceClock(inbox.changedBlocks.size > 0 ? inbox.latestTick : undefined);
    const isCorrected = replicas.applyChanges();
    prediction.confirmFrames(inbox.inputsApplied);
    if (isCorrected) prediction.rollBack();
    interpolation.interpolateStep();
  }

  /** Skips a closed connection, whose entity handles a restore or a load may have invalidated. */
  private interpolateFrame(alpha: number): void {
    if (this.appliedConnection === this.connection) this.appliedConnection?.interpolation.interpolateFrame(alpha);
  }

  private applyConnectionChange(): void {
    const previous = this.appliedConnection;
    this.appliedConnection = this.connection;
    // Also before the first connection, because a loaded save may contain replicas.
    (previous ?? this.appliedConnection)?.replicas.destroyAll();
    if (previous) this.runGuarded(() => this.options.onLeave?.());
    if (!this.appliedConnection) return;
    this.lastRejectionMessage = "";
    // Inputs and interpolation are measured in server ticks.
    this.world.setSingleton(FixedConfig, { targetHz: this.appliedConnection.stepsPerSecond });
    this.runGuarded(() => this.options.onJoin?.());
  }

  private notifyRejection(error: EcsError): void {
    this.pendingRejection = undefined;
    if (error.message === this.lastRejectionMessage) return;
    this.lastRejectionMessage = error.message;
    this.runGuarded(() => (this.options.onRefuse ?? this.reportError)(error));
  }

  private endStep(): void {
    const { connection, tick, channel } = this;
    if (!connection && tick >= this.nextHelloTick) {
      const writer = channel.beginPacket(PacketKind.hello);
      writer.writeBits(this.attemptId, 32);
      writeDefinitions(writer, this.definitions.types);
      channel.sendPacket(this.server, true);
      this.nextHelloTick = tick + this.secondsToTicks(1);
    }
    if (!connection || connection !== this.appliedConnection) return;
    const { inbox, prediction } = connection;
    prediction.commitFrame();
    if (!inbox.hasNewAcknowledgements && !prediction.hasUnconfirmedFrames && tick < this.nextReportTick) return;
    // Repeat new acknowledgements after 2 ticks, in case the first report is lost.
    this.nextReportTick = tick + (inbox.hasNewAcknowledgements ? 2 : this.secondsToTicks(HEARTBEAT_SECONDS));
    inbox.hasNewAcknowledgements = false;
    const writer = channel.beginPacket(PacketKind.report);
    writer.writeBits(connection.session, 32);
    inbox.writeAcknowledgements(writer);
    prediction.writeFrames(writer);
    channel.sendPacket(this.server, false);
  }
}
