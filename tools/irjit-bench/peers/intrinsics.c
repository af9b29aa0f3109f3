// Tuned C, for the jobs that have no strong library. It takes no liberty that the IR forbids.
#include "data.h"
#include <stdlib.h>
#include <string.h>
#include <wchar.h>

static void find(Data *data) {
  wchar_t wanted = *(int *)data->inputs[0].start, *x = data->inputs[1].start;
  size_t len = data->inputs[1].len;
  wchar_t *found = wmemchr(x, wanted, len);
  *(long *)data->output.start = found ? found - x : len;
}

// Each sweep runs one row behind the one before it, so the rows in use stay in L2.
static void jacobi_steps(Data *data) {
  long sweeps = 2 * *(int *)data->inputs[0].start;
  long rows = data->output.sizes[0], n = data->output.sizes[1], bytes = rows * n * sizeof(float);
  float *start = data->inputs[1].start;
  float *grids[2] = {memcpy(data->output.start, start, bytes), memcpy(malloc(bytes), start, bytes)};
  for (long front = 1; front < rows + sweeps; front++)
    for (long sweep = 0; sweep < sweeps; sweep++) {
      long i = front - sweep;
      if (i < 1 || i >= rows - 1) continue;
      float *restrict u = grids[sweep % 2] + i * n, *restrict next = grids[1 - sweep % 2] + i * n;
#pragma clang loop vectorize(assume_safety) interleave_count(2) vectorize_predicate(disable)
      for (long j = 1; j < n - 1; j++) next[j] = 0.2f * (u[j] + u[j - 1] + u[j + 1] + u[j + n] + u[j - n]);
    }
  free(grids[1]);
}

#ifdef __AVX512F__
#include <immintrin.h>

// A permutation looks at only four bits of each index, so it turns either half of a byte into its weight.
static void matvec_q4(Data *data) {
  __m128i *weights = data->inputs[0].start;
  float *scales = data->inputs[1].start, *x = data->inputs[2].start, *y = data->output.start;
  long rows = data->inputs[0].sizes[0], groups = data->inputs[0].sizes[1];
  __m512 table = _mm512_setr_ps(-8, -7, -6, -5, -4, -3, -2, -1, 0, 1, 2, 3, 4, 5, 6, 7);
  for (long first = 0; first < rows; first += 4) {
    __m512 sums[4] = {0};
    long row[4];
    for (int r = 0; r < 4; r++) row[r] = first + r < rows ? first + r : first;
    for (long g = 0; g < groups; g++) {
      __m512 x0 = _mm512_loadu_ps(x + 32 * g), x1 = _mm512_loadu_ps(x + 32 * g + 16);
      for (int r = 0; r < 4; r++) {
        __m512i bytes = _mm512_cvtepu8_epi32(_mm_loadu_si128(weights + row[r] * groups + g));
        __m512 low = _mm512_permutexvar_ps(bytes, table);
        __m512 high = _mm512_permutexvar_ps(_mm512_srli_epi32(bytes, 4), table);
        sums[r] = _mm512_fmadd_ps(low * x0 + high * x1, _mm512_set1_ps(scales[row[r] * groups + g]), sums[r]);
      }
    }
    for (int r = 0; r < 4; r++) y[row[r]] = _mm512_reduce_add_ps(sums[r]);
  }
}

static void prefix_sum(Data *data) {
  int *from = data->inputs[0].start, *to = data->output.start;
  long i = 0, n = data->output.len;
  __m512i zero = _mm512_setzero_si512(), carry = zero;
  for (; i + 16 <= n; i += 16) {
    __m512i v = _mm512_loadu_si512(from + i);
    v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 15));
    v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 14));
    v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 12));
    v = _mm512_add_epi32(v, _mm512_alignr_epi32(v, zero, 8));
    _mm512_storeu_si512(to + i, _mm512_add_epi32(v, carry));
    carry = _mm512_add_epi32(carry, _mm512_permutexvar_epi32(_mm512_set1_epi32(15), v));
  }
  for (; i < n; i++) to[i] = from[i] + (i ? to[i - 1] : 0);
}

static void compact(Data *data) {
  float *from = data->inputs[0].start, *to = data->output.start;
  long i = 0, kept = 0, n = data->output.len;
  for (; i + 16 <= n; i += 16) {
    __m512 v = _mm512_loadu_ps(from + i);
    __mmask16 positive = _mm512_cmp_ps_mask(v, _mm512_setzero_ps(), _CMP_GT_OQ);
    int count = __builtin_popcount(positive);
    _mm512_mask_storeu_ps(to + kept, (1 << count) - 1, _mm512_maskz_compress_ps(positive, v));
    kept += count;
  }
  for (; i < n; i++)
    if (from[i] > 0) to[kept++] = from[i];
  memset(to + kept, 0, (n - kept) * sizeof *to);
}
#endif

const char *peer_version(void) { return "by Clang 22"; }

Kernel peer_enter(const char *name, const Data *data) {
  if (!strcmp(name, "find")) return find;
  if (!strcmp(name, "jacobi_steps")) return jacobi_steps;
#ifdef __AVX512F__
  if (!strcmp(name, "matvec_q4")) return matvec_q4;
  if (!strcmp(name, "prefix_sum")) return prefix_sum;
  if (!strcmp(name, "compact")) return compact;
#endif
  return NULL;
}
