// Kernels for one wave. Each lane reads four random words and writes four. host.rs computes the same in Rust.

#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL FP_CONTRACT OFF

typedef unsigned char uchar;
typedef unsigned short ushort;
typedef unsigned int uint;
typedef unsigned long ulong;
typedef ushort ushort2 __attribute__((ext_vector_type(2)));
typedef half half2 __attribute__((ext_vector_type(2)));

// Without `restrict`, llc lets a store pass a scalar load: findings/store-passes-scalar-load.ll.
#define KERNEL(name)                                     \
  kernel __attribute__((reqd_work_group_size(64, 1, 1))) \
  void name(global uint *restrict out, global const uint *restrict in)
#define LANE __builtin_amdgcn_workitem_id_x()
#define IN(n) in[4 * LANE + (n)]
#define OUT(n) out[4 * LANE + (n)]
#define AS(type, value) __builtin_astype(value, type)
#define WIDE(n) (IN(n) | (ulong)IN(n + 1) << 32)

static void wait_for_all(void) {
  __builtin_amdgcn_fence(__ATOMIC_RELEASE, "workgroup");
  __builtin_amdgcn_s_barrier();
  __builtin_amdgcn_fence(__ATOMIC_ACQUIRE, "workgroup");
}

KERNEL(divergent_loops) {
  uint state = IN(0), rounds = 0, shifts = 0;
  while (rounds < IN(1) % 16) {
    rounds++;
    state = state * 1664525 + 1013904223;
    if (state >> 29 == 0)
      break;
    if (state & 256)
      continue;
    for (uint rest = state >> 24; rest % 4 != 0; rest >>= 1)
      shifts += rest;
  }
  OUT(0) = state;
  OUT(1) = rounds;
  OUT(2) = shifts;
}

KERNEL(shared_prefix_sum) {
  local uint sums[64];
  uint sum = IN(0);
  for (uint distance = 1; distance < 64; distance *= 2) {
    sums[LANE] = sum;
    wait_for_all();
    if (LANE >= distance)
      sum += sums[LANE - distance];
    wait_for_all();
  }
  OUT(0) = sum;
}

KERNEL(atomics) {
  local uint parities[64];
  parities[LANE] = 0;
  wait_for_all();
  __atomic_fetch_xor(&parities[IN(0) % 8], IN(1), __ATOMIC_RELAXED);
  wait_for_all();
  OUT(0) = parities[LANE];
  __atomic_fetch_add(&out[1], IN(2), __ATOMIC_RELAXED);
  __atomic_fetch_max(&out[IN(0) % 4 * 4 + 2], IN(3), __ATOMIC_RELAXED);
}

KERNEL(private_arrays) {
  uint large[80], small[8];
  for (uint i = 0; i < 80; i++)
    large[i] = IN(0) * i;
  for (uint i = 0; i < 8; i++)
    small[i] = IN(1) >> i;
  large[IN(2) % 80] = 5;
  small[in[0] % 8] = 6;
  OUT(0) = large[IN(3) % 80] + large[IN(2) % 80];
  OUT(1) = small[IN(3) % 8];
}

// Forty values are live at once, with room for fewer.
__attribute__((amdgpu_num_vgpr(24))) KERNEL(spills) {
  volatile global const uint *source = in;
  uint values[40], hash = 0;
#pragma unroll
  for (uint i = 0; i < 40; i++)
    values[i] = source[LANE + i];
#pragma unroll
  for (uint i = 0; i < 40; i++)
    hash = hash * 31 ^ values[39 - i];
  OUT(0) = hash;
}

KERNEL(division) {
  uint divisor = (IN(1) >> IN(2) % 32) | 2;
  OUT(0) = IN(0) / divisor;
  OUT(1) = (int)IN(0) % (int)(divisor & ~1);
  OUT(2) = AS(uint, AS(float, IN(0) & 0xbfffffff) / AS(float, IN(1) & 0xbfffffff));
  OUT(3) = AS(uint, __builtin_sqrtf(AS(float, IN(3) >> 2)));
}

KERNEL(halves_and_bytes) {
  half2 a = AS(half2, IN(0) & 0xbfffbfff), b = AS(half2, IN(1) & 0xbfffbfff);
  OUT(0) = AS(uint, a * b.yx - a);
  OUT(1) = AS(uint, (AS(ushort2, IN(2)) * AS(ushort2, IN(3))) >> (ushort2)(3, 5));
  OUT(2) = (uchar)(IN(2) >> 8) * (IN(3) >> 16) + (char)(IN(3) >> 8);
  OUT(3) = AS(uint, (float)a.y + (float)(uchar)(IN(2) >> 16));
}

KERNEL(doubles) {
  double a = (double)(long)WIDE(0), b = (double)IN(2) + 0.5;
  ulong mixed = AS(ulong, __builtin_fma(a / b, 0.1, __builtin_sqrt(b)));
  OUT(0) = mixed;
  OUT(1) = mixed >> 32;
  OUT(2) = (int)__builtin_floor(b / -7.0);
  OUT(3) = AS(uint, (float)a);
}

KERNEL(lane_shuffles) {
  uint sum = IN(0);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x111, 15, 15, 0);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x112, 15, 15, 0);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x114, 15, 15, 0);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x118, 15, 15, 0);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x142, 10, 15, 0);
  sum += __builtin_amdgcn_update_dpp(0u, sum, 0x143, 12, 15, 0);
  OUT(0) = sum;
  OUT(1) = __builtin_amdgcn_readlane(sum, 37);
  OUT(2) = __builtin_amdgcn_ds_bpermute(IN(1) % 64 * 4, IN(2));
  OUT(3) = __builtin_popcountl(__builtin_amdgcn_ballot_w64(IN(3) % 3 == 0));
}

constant short steps[8] = {-300, 2, 7, 1000, -1, 19, 88, 5};
global uint weights[4] = {11, 0xdeadbeef, 13, 17};

KERNEL(initialised_globals) {
  OUT(0) = steps[IN(0) % 8];
  OUT(1) = weights[IN(1) % 4];
  OUT(2) = weights[in[0] % 4];
}

static __attribute__((noinline)) uint scramble(uint value, uint *calls) {
  *calls += 1;
  return (value ^ value >> 7) * 40503;
}

KERNEL(calls) {
  uint calls = 0, value = scramble(IN(0), &calls);
  if (IN(1) & 1)
    value += scramble(value, &calls);
  OUT(0) = value;
  OUT(1) = calls;
}

KERNEL(wide_integers) {
  ulong a = WIDE(0), b = WIDE(2);
  ulong mixed = a * b + a / (b >> a % 64 | 1) - (ulong)((long)a >> b % 64);
  OUT(0) = mixed;
  OUT(1) = mixed >> 32;
  OUT(2) = __builtin_clzl(a >> b % 64 | 1);
  OUT(3) = (long)a < (long)b;
}
