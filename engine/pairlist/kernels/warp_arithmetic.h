// The arithmetic of the inner loops.

#if USE_PTX

#define APPROXIMATE(name, instruction)                                  \
  FUNCTION float name(float x) {                                        \
    float result;                                                       \
    asm(instruction ".approx.ftz.f32 %0, %1;" : "=f"(result) : "f"(x)); \
    return result;                                                      \
  }
APPROXIMATE(fastRcp, "rcp")
APPROXIMATE(fastRsqrt, "rsqrt")
APPROXIMATE(fastLog2, "lg2")
APPROXIMATE(fastExp2, "ex2")

FUNCTION float multiplyAddSaturated(float a, float b, float c) {
  asm("fma.rn.ftz.sat.f32 %0, %0, %1, %2;" : "+f"(a) : "f"(b), "f"(c));
  return a;
}

// Predicated, which is cheaper than a branch or a selection.
FUNCTION void addPairForce(float rSquared, float limit, float scale, Vector d, Vector* first,
                           Vector* second) {
  asm("{.reg .pred p; .reg .f32 m; setp.lt.ftz.f32 p, %6, %7; neg.ftz.f32 m, %8;\n"
      "@p fma.rn.ftz.f32 %0, %8, %9, %0; @p fma.rn.ftz.f32 %1, %8, %10, %1; @p fma.rn.ftz.f32 %2, %8, %11, "
      "%2;\n"
      "@p fma.rn.ftz.f32 %3, m, %9, %3; @p fma.rn.ftz.f32 %4, m, %10, %4; @p fma.rn.ftz.f32 %5, m, %11, %5;}"
      : "+f"(first->x), "+f"(first->y), "+f"(first->z), "+f"(second->x), "+f"(second->y), "+f"(second->z)
      : "f"(rSquared), "f"(limit), "f"(scale), "f"(d.x), "f"(d.y), "f"(d.z));
}

#else

#if USE_AMDGCN
FUNCTION float fastRcp(float x) { return __builtin_amdgcn_rcpf(x); }
#else
FUNCTION float fastRcp(float x) { return 1 / x; }
#endif
FUNCTION float fastRsqrt(float x) { return rsqrt(x); }
FUNCTION float fastLog2(float x) { return log2(x); }
FUNCTION float fastExp2(float x) { return exp2(x); }

/// Returns a * b + c, limited to the range from 0 to 1.
FUNCTION float multiplyAddSaturated(float a, float b, float c) { return fmin(fmax(a * b + c, 0.F), 1.F); }

/// If rSquared < limit, adds scale * d to `first` and subtracts it from `second`.
FUNCTION void addPairForce(float rSquared, float limit, float scale, Vector d, Vector* first,
                           Vector* second) {
  if (rSquared < limit) {
    first->x += scale * d.x;
    first->y += scale * d.y;
    first->z += scale * d.z;
    second->x -= scale * d.x;
    second->y -= scale * d.y;
    second->z -= scale * d.z;
  }
}

#endif
