extends RefCounted
## The settings that the menu or the command line passes to the arena.

enum Mode { ALONE, HOST, JOIN, SERVER }

static var mode := Mode.ALONE
## The address that a client connects to, or that a server listens on. "*" listens on every interface.
static var address := "127.0.0.1"
static var port := 7777
static var ghouls := 30_000
## The reason that the last game ended, which the menu displays.
static var notice := ""


## Returns null if [member address] or [member port] cannot be used.
static func create_peer() -> MultiplayerPeer:
	if mode == Mode.ALONE:
		return OfflineMultiplayerPeer.new()
	var peer := ENetMultiplayerPeer.new()
	if mode == Mode.JOIN:
		return peer if peer.create_client(address, port) == OK else null
	if address != "*" and not address.is_valid_ip_address():
		return null
	peer.set_bind_ip(address)
	return peer if peer.create_server(port, 8) == OK else null
