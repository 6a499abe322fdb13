/* The cost model: what planners assume that things take, in cycles of one x86-64 core with warm caches.
 *
 * The figures were fitted to `make bench ARGS="race sweep changing"`. They need only rank plans, and so
 * serve NEON too, whose instruction counts rank them alike.
 */
#pragma once

/* Overheads. */
#define RS_CALL_COST 40 /* a kernel's call, with the loops around it */
#define RS_ROW_COST 4   /* the start of a row within a kernel */

/* Copies, for each element. */
#define RS_ONE_MOVE_COST 1           /* a power of two of bytes */
#define RS_OVERRUNNING_MOVE_COST 1.3 /* one wider move, whose store overlaps the next */
#define RS_TWO_MOVES_COST 2          /* any other size; also the start of a long copy */
#define RS_FILL_VECTOR_COST 1
#define RS_COPIED_BYTES_A_CYCLE 24.0

/* Interleaving and transposes. A square takes one round of shuffles for each doubling of its side. */
#define RS_INTERLEAVE_VECTOR_COST 1.4
#define RS_BYTE_SQUARE_ROW_COST 3
#define RS_WORD_SQUARE_ROW_COST 2.4
#define RS_WIDE_SQUARE_ROW_COST 1.8
#define RS_HALF_SQUARE_SHARE 0.6 /* with half the rows, the last round's other half is dropped */
#define RS_PADDED_VECTOR_COST 3  /* a square's row, two more shuffles, and a store for each 128-bit block */
#define RS_PADDED_EDGE_COST 3    /* for each row and column: up to two elements that are copied singly */
#define RS_PADDED_CALLS 3        /* for those, and for making the shuffles */

/* Gathers. A pick is a load, a shuffle and a merge. */
#define RS_BLOCK128_PICK_COST 1   /* each 128-bit block is loaded apart */
#define RS_VECTOR_PICK_COST 0.6   /* one load serves the whole vector */
#define RS_BLOCK128_SWAP_COST 0.3 /* for each vector */
#define RS_HELD_VECTOR_COST 0.5   /* tables in registers: a store, and a share of the unrolled loop */
#define RS_TABLE_BLOCK_COST 2     /* tables in memory: a share of the loops over batches and vectors */
#define RS_TABLE_VECTOR_COST 1    /* a store, and where it goes */
#define RS_TABLE_READ_COST 4      /* reading one load's offsets and making its selector, which a batch shares */
#define RS_TABLE_PICK_FACTOR 1.3  /* each pick also has its share of reading offsets and making a selector */
#define RS_SHARED_BLOCK_COST 1    /* where loads can be shared: moving on from a block, */
#define RS_SHARED_LOAD_COST 0.3   /* loads that pair up, */
#define RS_SHARED_PICK_COST 0.3   /* a lookup and a store for each vector, */
#define RS_SHARED_TABLE_COST 0.4  /* and more for each load that it picks from. A Cortex-A72 takes 1, and an N1 0.3 */
#define RS_GATHER_CALLS 2         /* setting up tables costs as much as a second call */
#define RS_INTERIOR_CALLS 6       /* an interior form runs the kernel three times */

/* The formula, for each block of RS_VALUE_BLOCK elements. Half as wide a vector takes twice as long. */
#define RS_BLOCK_COST 4                /* loading, widening, narrowing and storing */
#define RS_HELD_CONSTANT_COST 2        /* an operation whose constant is in a register */
#define RS_LOADED_CONSTANT_COST 2.5    /* or must be loaded */
#define RS_VALUE_ROW_COST 12           /* a row broadcasts its constants and finds its alignment */
#define RS_TABLE_LOOKUP_COST 2.5       /* on NEON, 17 instructions against 55 for the shortest formula */
#define RS_CHANNEL_LOOKUP_COST 5       /* as many permutes again to deinterleave and interleave */
#define RS_FUSED_VECTOR_COST 0.7       /* a shuffle of each vector, half hidden behind the formula */
#define RS_FUSED_CALLS 2               /* setting up the channels costs as much as a second call */
#define RS_EXPANDED_FLOATS_A_CYCLE 4.0 /* expanding constants along a row, with 16-byte stores */
#define RS_EXPANDED_RUN_COST 2         /* and starting each run of one constant */
#define RS_FIRST_EXPANSION_SHARE 0.1   /* constants that are expanded only once just break ties */

/* Staging. A direct kernel computes while it waits for memory, but stages run one after another. */
#define RS_STAGED_FORMULA_FACTOR 1.1
#define RS_STAGED_MOVE_FACTOR 1.3
#define RS_STAGED_MOVE_START_COST 1000 /* two moves cannot beat one that costs less than this, */
#define RS_STAGED_BYTES_A_CYCLE 6.0    /* plus its bytes at this rate */

/* Reading a source cache line again. */
#define RS_L1_LINES 256         /* half of a 32 KiB cache: the destination takes the rest */
#define RS_MISSED_LINE_COST 6   /* from L2, with several misses in flight */
#define RS_CONFLICT_LINE_COST 2 /* lines that would fit in L1 may still conflict in one set */

/* Decoding, resizing and warping have no choice of plans. These figures say how many threads they are worth, and
 * whether to check for Ctrl-C. */
#define RS_MADE_BYTE_COST 0.9
#define RS_FILTERED_BYTE_COST 0.5 /* for each byte of the source */
#define RS_DECODED_PIXEL_COST 1.0
#define RS_ENCODED_PIXEL_COST 0.6
#define RS_GRAY_PIXEL_COST 0.4
#define RS_LUMA_PIXEL_COST 0.2
#define RS_MASK_COST 0.5      /* for each output of an enlarged mask: 0.2 far from its outline, and 1 on noise */
#define RS_LINEAR_WARP_COST 4 /* for each pixel of up to four channels, */
#define RS_CUBIC_WARP_COST 12
#define RS_PROJECTION_COST 2      /* and more for a perspective, */
#define RS_WARP_WINDOW_COST 4     /* and for a source that cannot be sampled in place */
#define RS_OPENING_COST 3000      /* opening a row source, which a batch of boxes does for each, */
#define RS_TAPS_COST 30           /* and the tables of each row and column */
#define RS_WEIGHT_COST 8          /* a filter's weight: a polynomial and a division, */
#define RS_LANCZOS_WEIGHT_COST 50 /* or two sines and three */
#define RS_SKIPPED_OUTPUT_COST 4  /* Pillow's nearest adds up its steps from the first output, shown or not */

/* Decoding a list of columns, against the same number that lie side by side, which share their chroma and
 * need no picking. */
#define RS_LISTED_PIXEL_FACTOR 1.7

/* The same for gray. It takes less arithmetic, so picking the columns counts for more. */
#define RS_LISTED_GRAY_FACTOR 2.2
#define RS_LISTED_LUMA_FACTOR 2.5

/* Decoding the four taps of an output in a single pass costs as much as decoding this many pixels of whole rows. */
#define RS_DECODED_TAPS_IN_PIXELS 4.5

/* Searching. A search goes on only if the best plan so far costs more than this, which is about twice the search's own
 * cost. */
#define RS_GATHER_SEARCH_COST 16000
#define RS_STAGED_SEARCH_COST 12000
#define RS_FULL_SEARCH_COST 100000 /* all of it, for a job that repeats */

/* Memory beyond the caches. */
#define RS_MEMORY_BYTES_A_CYCLE 20.0
