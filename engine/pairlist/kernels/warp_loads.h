// Loads for the inner loops. The PTX forms control where the compiler issues them and what it keeps in
// registers.

#if USE_PTX

FUNCTION void prefetch(GLOBAL const void* address) {
  asm volatile("prefetch.global.L2 [%0];" ::"l"(address));
}

// Keeps the compiler from recomputing `value` in every loop iteration, by passing it through an identity
// shuffle. The condition is always true.
FUNCTION uint pinWordInRegister(uint value) {
  return shuffleWord(LOCAL_ID < GROUP_COUNT * WARPS * BatchSize ? value : 1, LANE, 0);
}

FUNCTION GLOBAL void* pinPointerInRegisters(GLOBAL const void* address) {
  ulong pinned;
  asm("mov.b64 %0, {%1, %2};"
      : "=l"(pinned)
      : "r"(pinWordInRegister((uint)(ulong)address)), "r"(pinWordInRegister((uint)((ulong)address >> 32))));
  return (GLOBAL void*)pinned;
}

// `value` must be the same in all lanes. The compiler then keeps it in a uniform register, if the GPU has
// them.
FUNCTION float makeUniform(float value) {
#if USE_VECTOR_ATOMICS || __CUDA_ARCH__ >= 800
  asm volatile("{.reg .b32 t; mov.b32 t, %0; redux.sync.or.b32 t, t, -1; mov.b32 %0, t;}" : "+f"(value));
  return value;
#else
  return uintAsFloat(shuffleWord(floatAsUint(value), 0, 0));
#endif
}

typedef uint ShiftTable;
FUNCTION ShiftTable makeShiftTable(LOCAL const float4* shifts) {
  return pinWordInRegister(sharedOffset(shifts));
}
FUNCTION float4 loadShift(ShiftTable table, uint shiftIndex) {
  float x, y, z, w;
  uint address;
  asm("mad.lo.u32 %0, %1, 16, %2;" : "=r"(address) : "r"(shiftIndex), "r"(table));
  asm volatile("ld.shared.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(x), "=f"(y), "=f"(z), "=f"(w)
               : "r"(address));
  return makeFloat4(x, y, z, w);
}

// Keeps the compiler from moving the preceding loads down to their first use.
FUNCTION void issueLoads() { syncWarp(); }

// A list word is read once, so it leaves the L1 cache to the atoms.
FUNCTION uint loadWord(GLOBAL const uint* word) {
  uint value;
  asm volatile("ld.global.L1::no_allocate.u32 %0, [%1];" : "=r"(value) : "l"(word));
  return value;
}

// For data that the step does not read again, so that it displaces nothing from the L2 cache.
FUNCTION float4 loadOnce(GLOBAL const float4* values) {
  float x, y, z, w;
  asm volatile("ld.global.cs.v4.f32 {%0, %1, %2, %3}, [%4];"
               : "=f"(x), "=f"(y), "=f"(z), "=f"(w)
               : "l"(values));
  return makeFloat4(x, y, z, w);
}

FUNCTION uint loadType(GLOBAL const ushort* type) {
  uint value;
  asm volatile("ld.global.u16 %0, [%1];" : "=r"(value) : "l"(type));
  return value;
}

FUNCTION float4 loadAtom(GLOBAL const float4* atom) {
  float x, y, z, w;
  asm volatile("ld.global.v4.f32 {%0, %1, %2, %3}, [%4];" : "=f"(x), "=f"(y), "=f"(z), "=f"(w) : "l"(atom));
  return makeFloat4(x, y, z, w);
}

#else

FUNCTION GLOBAL void* pinPointerInRegisters(GLOBAL const void* address) { return (GLOBAL void*)address; }
FUNCTION uint pinWordInRegister(uint value) { return value; }
FUNCTION float makeUniform(float value) { return value; }
typedef LOCAL const float4* ShiftTable;
FUNCTION ShiftTable makeShiftTable(LOCAL const float4* shifts) { return shifts; }
FUNCTION float4 loadShift(ShiftTable table, uint shiftIndex) { return table[shiftIndex]; }
FUNCTION void issueLoads() {}
FUNCTION uint loadWord(GLOBAL const uint* word) { return *word; }
FUNCTION float4 loadOnce(GLOBAL const float4* values) { return *values; }
FUNCTION uint loadType(GLOBAL const ushort* type) { return *type; }
FUNCTION float4 loadAtom(GLOBAL const float4* atom) { return *atom; }
FUNCTION void prefetch(GLOBAL const void* address) {}

#endif
