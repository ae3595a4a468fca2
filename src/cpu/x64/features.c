// Asks glibc, which ran cpuid when the process started: under a hypervisor each cpuid is a slow trap.
#include "cpu/x64/assembler.h"

#include <sys/platform/x86.h>

CpuFeatures cpu_features;

void cpu_detect_features(void) {
    cpu_features = (CpuFeatures){
        .avx2 = CPU_FEATURE_ACTIVE(AVX2),
        .bmi1 = CPU_FEATURE_ACTIVE(BMI1),
        .bmi2 = CPU_FEATURE_ACTIVE(BMI2),
        .lzcnt = CPU_FEATURE_ACTIVE(LZCNT),
        .fma = CPU_FEATURE_ACTIVE(FMA),
        .f16c = CPU_FEATURE_ACTIVE(F16C),
        .aes = CPU_FEATURE_ACTIVE(AES),
        .pclmul = CPU_FEATURE_ACTIVE(PCLMULQDQ),
        .vaes = CPU_FEATURE_ACTIVE(VAES) && CPU_FEATURE_ACTIVE(VPCLMULQDQ) && CPU_FEATURE_ACTIVE(AVX2),
    };
}
