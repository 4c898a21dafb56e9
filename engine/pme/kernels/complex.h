// Complex arithmetic on float2, for the FFT and its generated codelets.

FUNCTION float2 addComplex(float2 a, float2 b) { return makeFloat2(a.x + b.x, a.y + b.y); }
FUNCTION float2 subtractComplex(float2 a, float2 b) { return makeFloat2(a.x - b.x, a.y - b.y); }
FUNCTION float2 scaleComplex(float2 a, float factor) { return makeFloat2(a.x * factor, a.y * factor); }
FUNCTION float2 multiplyByMinusI(float2 a) { return makeFloat2(a.y, -a.x); }
FUNCTION float2 swapParts(float2 a) { return makeFloat2(a.y, a.x); }

FUNCTION float2 addScaledComplex(float2 sum, float2 a, float factor) {
  return makeFloat2(fma(a.x, factor, sum.x), fma(a.y, factor, sum.y));
}

FUNCTION float2 multiplyComplex(float2 a, float2 b) {
  return makeFloat2(fma(a.x, b.x, -a.y * b.y), fma(a.x, b.y, a.y * b.x));
}

// A CPU program selects the radix at run time, so it keeps one copy of the codelets.
#if SPECIALIZED || !defined(__OPENCL_VERSION__)
#define CODELET_FUNCTION FUNCTION
#else
#define CODELET_FUNCTION static __attribute__((noinline))
#endif
