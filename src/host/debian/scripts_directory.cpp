// Debian's libnode reads some of its scripts from a fixed path. The private copy that scripts/setup/debian-libnode.ts
// creates reads them through a file descriptor, which this opens on their directory when the host loads.
#include <fcntl.h>
#include <unistd.h>

__attribute__((constructor)) static void open_scripts_directory() {
  const int descriptor = open(SCRIPTS_DIRECTORY, O_RDONLY | O_DIRECTORY);
  fcntl(descriptor, F_DUPFD_CLOEXEC, SCRIPTS_DESCRIPTOR);
  close(descriptor);
}
