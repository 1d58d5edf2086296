#include "runtime.h"

#include "handles.h"
#include "operations.h"
#include "platform.h"
#include "script_engine.h"
#include "wire.h"

namespace host::runtime {

namespace {

enum class State { INITIAL, FAILED, RUNNING, STOPPED };

State state = State::INITIAL;
decltype(get_thread_id()) main_thread_id;
int call_depth = 0;

struct CallScope {
  CallScope() { call_depth++; }
  ~CallScope() { call_depth--; }
};

bool validate_thread() {
  if (get_thread_id() == main_thread_id) return true;
  print_error("E210: GodotECS was called from another thread, and did nothing. Call it from the main thread, for example with call_deferred().");
  return false;
}

bool call_entry_point(script_engine::EntryPoint entry_point) {
  const CallScope scope;
  return script_engine::call(entry_point);
}

} // namespace

void print_error(const std::string &message) { engine.print_error(message.c_str(), "GodotECS", "host", 0, false); }

void set_main_thread() { main_thread_id = get_thread_id(); }

Variant start(const std::string &source, const std::string &path) {
  if (!validate_thread()) return {};
  if (state != State::INITIAL) {
    print_error("E203: The JavaScript runtime starts only once in a process. Restart Godot.");
    return {};
  }
  state = State::FAILED;
  const std::string error = wire::allocate() ? script_engine::start(source, path) : "out of memory.";
  if (!error.empty()) {
    print_error("E203: The JavaScript runtime did not start: " + error);
    return {};
  }
  state = State::RUNNING;
  return call_entry_point(script_engine::BOOT) ? wire::Reader().read() : Variant();
}

bool can_call() { return validate_thread() && state == State::RUNNING; }

bool dispatch() { return call_entry_point(script_engine::DISPATCH); }

void pump() {
  // The editor runs frames inside some calls, to render their progress. The event loop is not reentrant.
  if (state != State::RUNNING || call_depth > 0) return;
  const CallScope scope;
  script_engine::pump(handles::take_external_bytes_change());
}

void stop() {
  if (state == State::INITIAL || state == State::STOPPED) return;
  script_engine::stop();
  state = State::STOPPED;
  handles::release_all();
  operations::clear_names();
  wire::release();
}

} // namespace host::runtime
