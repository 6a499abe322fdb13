/* Text for the printed plans that tests read. */
#pragma once

#include <stdio.h>
#include <string.h>

/* It starts as all zeros. What does not fit is left out. */
typedef struct {
    char characters[1 << 16];
} rs_text;

/* Appends, as printf would. */
#define rs_append(text, ...) \
    snprintf(strchr((text)->characters, 0), sizeof(rs_text) - strlen((text)->characters), __VA_ARGS__)
