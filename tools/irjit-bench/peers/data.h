// What a peer in C or C++ shares with the benchmark. The layouts are those of benches/peers/data.rs.
#include <stddef.h>

typedef struct {
  void *start;
  size_t len, sizes[4], rank;
  unsigned char kind;
} Array;

typedef struct {
  Array inputs[4];
  size_t count;
  Array output;
} Data;

typedef void (*Kernel)(Data *);

#ifdef __cplusplus
extern "C" {
#endif

const char *peer_version(void);

// The function that runs the kernel of this name, or null if the peer has none. It is called only
// with this data, and only until the next case enters.
Kernel peer_enter(const char *name, const Data *data);

#ifdef __cplusplus
}
#endif
