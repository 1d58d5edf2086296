// The minimum that a C program needs to create entities and add components: a free list and sparse sets.
// Define Value, the type of a component, before including this.
enum { CAPACITY = 1 << 15 };

typedef struct {
  int count, entities[CAPACITY], rows[CAPACITY];
  Value values[CAPACITY];
} Set;

static int free_entities[CAPACITY], free_count, entity_count;

static inline int create(void) { return free_count ? free_entities[--free_count] : entity_count++; }

static inline void destroy(int entity) { free_entities[free_count++] = entity; }

static inline void add(Set *set, int entity, Value value) {
  int row = set->rows[entity] = set->count++;
  set->entities[row] = entity;
  set->values[row] = value;
}

static inline void remove_component(Set *set, int entity) {
  int row = set->rows[entity], last = --set->count;
  set->values[row] = set->values[last];
  set->rows[set->entities[row] = set->entities[last]] = row;
}
