/* A bounded LRU cache, keyed by bytes. It has no lock: see rs_caches. */
#pragma once

#include "../types.h"

/* A key is the bytes of its parts, one after another. Each is a whole number of 4-byte words. */
typedef struct {
    const void *bytes;
    size_t size;
} rs_key_part;

typedef struct {
    const rs_key_part *part;
    int parts;
    size_t size;
    uint64_t hash;
} rs_key;

rs_key rs_make_key(const rs_key_part *part, int parts);

typedef struct rs_entry {
    void *value; /* NULL if the key has only been seen */
    double work; /* how much use the key has had, in units of the caller's choice */

    void (*free_value)(void *);
    int holders; /* the cache, and each call that uses the value */
    struct rs_entry *newer, *older, *next_in_bucket;
    uint64_t hash;
    size_t bytes, key_size;
    uint8_t key[];
} rs_entry;

enum { RS_CACHE_ENTRIES = 256, RS_CACHE_BUCKETS = 2 * RS_CACHE_ENTRIES };

typedef struct {
    size_t most_bytes;
    void (*free_value)(void *);

    size_t bytes;
    int entries;
    rs_entry *newest, *oldest, *bucket[RS_CACHE_BUCKETS];
} rs_cache;

/* The next two return an entry that the caller must release. It stays valid until then, even if it is evicted. */

/* Returns NULL if the key is not in the cache. */
rs_entry *rs_cache_find(rs_cache *cache, const rs_key *key);

/* Takes over `value`, which holds `bytes`, and replaces any entry with that key. NULL if memory runs out. */
rs_entry *rs_cache_add(rs_cache *cache, const rs_key *key, void *value, size_t bytes, double work);

/* `entry` may be NULL. */
void rs_entry_release(rs_entry *entry);

void rs_cache_clear(rs_cache *cache);
