/* Reads and writes cubins in the cache, and checks their trailers. */
#include "tune/binaries.h"

#include <stdio.h>
#include <string.h>

#define TRAILER_START "\ncrocket cubin 1 "
enum { TRAILER_LENGTH = sizeof TRAILER_START - 1 + sizeof(digest) };

digest binary_key(text source, int architecture, const char *flags) {
    return digest_bytes(arena_printf(source.memory, "sm_%d %s", architecture, flags ? flags : ""),
                        source.chars, source.length);
}

digest binary_checksum(digest key, cubin binary) {
    return digest_bytes(key.hex, binary.bytes, binary.length);
}

static const char *trailer_of(arena *memory, digest key, cubin binary) {
    return arena_printf(memory, TRAILER_START "%s\n", binary_checksum(key, binary).hex);
}

cubin parse_binary(text contents, digest key) {
    if (contents.length <= TRAILER_LENGTH)
        return (cubin){0};
    cubin binary = {contents.chars, contents.length - TRAILER_LENGTH, ""};
    const char *trailer = trailer_of(contents.memory, key, binary);
    return memcmp(binary.bytes + binary.length, trailer, TRAILER_LENGTH) == 0 ? binary : (cubin){0};
}

cubin load_binary(const cache *store, digest key) {
    const char *path = cache_find(store, CACHED_BINARY, key);
    if (!path)
        return (cubin){0};
    text contents = cache_read(store->memory, path);
    cubin binary = parse_binary(contents, key);
    if (binary.bytes) {
        cache_touch(path);
    } else if (contents.chars) {
        send_warning(&store->warnings, "%s is damaged, and is not used", path);
        remove(path);
    }
    return binary;
}

void save_binary(cache *store, digest key, cubin binary) {
    text contents = text_new(store->memory);
    text_append(&contents, binary.bytes, binary.length);
    text_add(&contents, trailer_of(store->memory, key, binary));
    cache_write(store, CACHED_BINARY, key, contents);
}
