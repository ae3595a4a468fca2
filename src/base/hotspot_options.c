// HotSpot's -XX options, old and current, that Carafe accepts so that existing launch scripts start.
#include "base/option_parsing.h"

#include <fnmatch.h>

// clang-format off
static const struct {
    const char *notice;  // leads that part of the line on stderr
    const char *heading; // in the help
    const char *names;   // separated by spaces; one with * or [ is a family
} fates[FATE_UNKNOWN] = {
    [FATE_SILENT] = {NULL, "Accepted in silence, because they change nothing that a program can see",
        "UnlockDiagnosticVMOptions UnlockExperimentalVMOptions UnlockCommercialFeatures "
        "OmitStackTraceInFastThrow AdjustStackSizeForTLS NativeMemoryTracking"},
    [FATE_IGNORED] = {"ignoring", "Ignored, because they tune parts that Carafe does not have",
        // Memory layout and the operating system.
        "PermSize MaxPermSize CompressedClassSpaceSize MinHeapSize SoftMaxHeapSize "
        "MinMetaspaceFreeRatio MaxMetaspaceFreeRatio *MetaspaceExpansion MaxRAMFraction "
        "MinRAMFraction InitialRAMFraction InitialRAMPercentage MinRAMPercentage UseCGroupMemoryLimitForHeap "
        "UseCompressedOops UseCompressedClassPointers UseCompactObjectHeaders ObjectAlignmentInBytes "
        "AggressiveHeap AlwaysPreTouch AlwaysActAsServerClassMachine NeverActAsServerClassMachine "
        "UseLargePages* LargePage* UseTransparentHugePages UseHugeTLBFS UseSHM UseNUMA* NUMA* "
        "AllocateHeapAt HeapBaseMinAddress AllocatePrefetch* TrimNativeHeapInterval MaxFDLimit AssumeMP "
        "StringTableSize SymbolTableSize CompactStrings UseStringCache UseCompressedStrings AutoBoxCacheMax "
        "UseStringDeduplication StringDeduplication* EnableContended ContendedPaddingWidth "
        "AlwaysPreTouchStacks PreTouchParallelChunkSize AllocateInstancePrefetchLines ErgoHeapSizeLimit "
        "HeapSearchSteps MinHeapDeltaBytes MallocLimit THPStackMitigation TimerSlack UseMadvPopulateWrite "
        "UseCpuAllocPath UseSystemMemoryBarrier ForceTimeHighResolution UseFastUnorderedTimeStamps "
        "LoadExecStackDllInVMThread UnguardOnExecutionViolation hashCode "
        // Collectors.
        "G1* CMS* UseCMS* Shenandoah* Z[A-Z]* Epsilon* ParGC* UseParNewGC UseParallelOldGC UseCondCardMark "
        "ParallelRefProcEnabled ParallelCMSThreads UseAdaptive* AdaptiveSize* GCTimeRatio GCTimeLimit "
        "GCHeapFreeLimit UseGCOverheadLimit GCPauseIntervalMillis GCLocker* ScavengeBeforeFullGC "
        "ExplicitGCInvokesConcurrentAndUnloadsClasses InitialSurvivorRatio InitialTenuringThreshold "
        "AlwaysTenure NeverTenure OldSize ResizeTLAB ResizePLAB TLAB* MinTLABSize *PLAB* UseDynamicNumberOf* "
        "ClassUnloadingWithConcurrentMark MarkStackSize* ShrinkHeapInSteps "
        "BindGCTaskThreadsToCPUs UseGCTaskAffinity PrintHeapAtGC PrintGCCause PrintGCApplicationStoppedTime "
        "PrintGCApplicationConcurrentTime PrintPromotionFailure PrintFLSStatistics PrintAdaptiveSizePolicy "
        "PrintReferenceGC PrintTLAB PrintClassHistogram* PrintStringDeduplicationStatistics "
        "AdaptiveTimeWeight UsePSAdaptiveSurvivorSizePolicy *GenerationSize* PausePadding PromotedPadding "
        "SurvivorPadding ThresholdTolerance MinSurvivorRatio NewSizeThreadIncrease GCCardSizeInBytes "
        "GCDrainStackTargetSize HeapMaximumCompactionInterval UseMaximumCompactionOnSystemGC "
        "HeapSizePerGCThread MarkSweep* PSChunkLargeArrays ParallelGCBufferWastePct "
        "ParallelRefProcBalancingEnabled ReferencesPerThread Prefetch*IntervalInBytes "
        "QueuedAllocationWarningCount WorkStealing* ZeroTLAB DeferInitialCardMark ScavengeRootsInCode "
        "InjectGCWorkerCreationFailure ObjectCountCutOffPercent "
        // Threads and locks.
        "UseBiasedLocking BiasedLocking* LockingMode UseHeavyMonitors UseSpinning UseMembar "
        "UseThreadPriorities ThreadPriorityPolicy JavaPriority* VMThread* CompilerThread* Stack*Pages "
        "GuaranteedSafepointInterval SafepointTimeout* PrintSafepointStatistics* UseCountedLoopSafepoints "
        "AllowParallelDefineClass AllowUserSignalHandlers "
        "*AsyncDeflation* Monitor*Deflation* MonitorUnlinkBatch AvgMonitorsPerThreadEstimate "
        "UseObjectMonitorTable LightweightFastLockingSpins DiagnoseSyncOnValueBasedClasses Handshake* "
        "SafepointALot ServiceThreadCleanupInterval UseCritical*Priority ThreadPriorityVerbose "
        "UseThreadsLockThrottleLock UserThreadWaitAttemptsAtExit "
        "DisablePrimordialThreadGuardPages RestrictReservedStack EnableThreadSMRStatistics VMContinuations "
        "UseSignalChaining MaxJNILocalCapacity UseFastJNIAccessors AlwaysRestoreFPU RestoreMXCSROnJNICalls "
        // Compilers.
        "TieredCompilation Tier[0-4]* CICompilerCount CompileThreshold CompileThresholdScaling "
        "CompilationMode "
        "InitialCodeCacheSize *CodeHeapSize CodeCache* UseCodeCacheFlushing "
        "SegmentedCodeCache AggressiveOpts UseFastAccessorMethods "
        "DoEscapeAnalysis Eliminate* Inline* Max*Inline* FreqInlineSize MaxTrivialSize MaxNodeLimit "
        "NodeLimitFudgeFactor Per*RecompilationCutoff Per*TrapLimit TypeProfile* UseLoopPredicate "
        "UseSuperWord UseAVX UseSSE UseAES UseSHA UseFMA Use*Intrinsic Use*Intrinsics "
        "UseOnStackReplacement OnStackReplacePercentage DontCompileHugeMethods TrustFinalNonStaticFields "
        "*JVMCI* UseGraalJIT C1* PrintCodeCache LogCompilation "
        "Tiered* CICompilerCountPerCPU CompilerDirectives* ReduceNumberOfCompilerThreads "
        "SkipTier2IfPossible IncreaseFirstTierCompileThresholdAt AlwaysCompileLoopMethods UseLoopCounter "
        "Profile* InterpreterProfilePercentage UseTypeProfile UseTypeSpeculation UseSwitchProfiling "
        "SpecTrapLimitExtraEntries *Inlining* IncrementalInline* DebugInlinedCalls MinInlineFrequencyRatio "
        "Use*Inline* *BCEA* EscapeAnalysisTimeout EstimateArgEscape AggressiveUnboxing Reduce*Zeroing "
        "ReduceInitialCardMarks ReduceAllocationMerges Loop* PartialPeel* UseLoopInvariantCodeMotion "
        "UseProfiledLoopPredicate RangeCheckElimination ReassociateInvariants DuplicateBackedge "
        "SplitIfBlocks DominatorSearchLimit Optimize* Opto* BlockLayout* *JumpTable* ConditionalMoveLimit "
        "UseCMoveUnconditionally ValueMap* ValueSearchLimit MaxLabelRootDepth MaxLoopPad "
        "NumberOfLoopInstrToAlign *EntryAlignment MergeStores FoldStableValues ImplicitNullChecks "
        "TrapBased* TrackedInitializationLimit MultiArrayExpandLimit ArrayCopyLoadStoreMaxElem "
        "ArrayOperationPartialInlineSize InitArrayShortSize IdealizeClearArrayNode AlwaysAtomicAccesses "
        "AlwaysSafeConstructors UseStoreStoreForCtor SuperWord* *Vector* DisableIntrinsic ControlIntrinsic "
        "CheckIntrinsics Special* UseSecondarySupers* Use*Instruction Use*Instructions UseXMM* UseXmm* "
        "UseUnaligned* UseAPX UseCLMUL UseAddressNop UseDivMod UseFPUForSpilling UseFastStosb UseIncDec "
        "UseKNLSetting UseNewLongLShift UseStoreImmI16 AVX3Threshold EnableX86ECoreOpts "
        "IntelJccErratumMitigation X86ICacheSync ForceUnreachable MethodFlushing MinPassesBeforeFlush "
        "NmethodSweepActivity StartAggressiveSweepingAt SweeperThreshold DelayCompilerStubsGeneration "
        "RewriteBytecodes RewriteFrequentPairs PreferInterpreterNativeStubs UseBootstrapCallInfo "
        // Class data, verification and diagnostics.
        "SharedArchiveFile SharedClassListFile ArchiveClassesAtExit AutoCreateSharedArchive UseSharedSpaces "
        "DumpLoadedClassList AOT* UseSplitVerifier "
        "Shared* ExtraSharedClassListFile ArchiveRelocationMode AllowArchivingWithJavaAgent "
        "RecordDynamicDumpInfo IgnoreEmptyClassPaths RelaxAccessControlCheck AlwaysRecordEvolDependencies "
        "EagerXrunInit DoJVMTIVirtualThreadTransitions Verify* Stress[A-Z]* Deoptimize* RepeatCompilation "
        "CaptureBailoutInformation UseNewCode* ExecutingUnitTests Replay* DumpReplayDataOnError AbortVMOn* "
        "ErrorLog* ErrorFileToStd* SuppressFatalErrorMessage ShowRegistersOnAssert Dump*InCore PauseAt* "
        "SelfDestructTimer DTrace* UseOprofile DumpPerfMapAtExit PerfAllowAtExitRegistration "
        "PerfBypassFileSystemCheck PerfMaxStringConstLength AsyncLogBufferSize SerializeVMOutput LogEvents* "
        "LogClassLoadingCauseFor JavaMonitorsInStackTrace Trace* CIPrint* "
        "PrintCompilation2 PrintCodeCacheOnCompilation PrintCodeHeapAnalytics PrintTieredEvents "
        "PrintIntrinsics PrintAssemblyOptions PrintOptoAssembly Print*NMethods PrintMethodData "
        "Print*Handlers PrintInterpreter PrintStubCode PrintMethodHandleStubs PrintBootstrap Print*AtExit "
        "PrintSharedArchiveAndExit PrintStringTableStatistics PrintNMTStatistics PrintExtendedThreadInfo "
        "PrintHeapAtSIGBREAK PrintFlagsInitial PrintFlagsRanges "
        "AllowRedefinitionToAddDeleteMethods PrintVMOptions LogVMOutput "
        "LogFile DisplayVMOutput DisplayVMOutputToStdout ExtensiveErrorReports CreateCoredumpOnCrash CreateMinidumpOnCrash "
        "ShowMessageBoxOnError PrintConcurrentLocks PerfData* TraceClassLoading TraceClassUnloading"},
    [FATE_NOT_BUILT] = {"not built yet:", "Ignored, because Carafe does not have the feature yet",
        "HeapDumpBeforeFullGC HeapDumpAfterFullGC OnError FlightRecorder FlightRecorderOptions "
        "StartFlightRecording "
        "ShowCarrierFrames FullGCHeapDumpLimit ManagementServer WhiteBoxAPI"},
    [FATE_OTHER_COLLECTOR] = {"using the default collector instead of", "Collectors that the default one stands in for",
        "UseZGC UseShenandoahGC UseEpsilonGC"},
    [FATE_RESERVED_PROPERTY] = {"Ignoring system property options that only the module options may set:", NULL, ""},
};
// clang-format on

static VECTOR(const char *) noted[FATE_UNKNOWN];

// Gives the name at the cursor and steps past it; absent at the end of the list.
static Text next_name(const char **cursor) {
    Text name = {**cursor ? *cursor : NULL, strcspn(*cursor, " ")};
    *cursor += name.length + ((*cursor)[name.length] == ' ');
    return name;
}

static bool is_family(Text name) { return strcspn(name.bytes, "*[") < name.length; }

OptionFate hotspot_option_fate(const char *name, bool by_family) {
    for (OptionFate fate = 0; fate < FATE_UNKNOWN; fate++) {
        const char *cursor = fates[fate].names;
        for (Text each; (each = next_name(&cursor)).bytes;) {
            if (text_equal(each, text_of(name))) return fate;
            if (by_family && is_family(each) && fnmatch(arena_copy_text(&option_arena, each), name, 0) == 0)
                return fate;
        }
    }
    return FATE_UNKNOWN;
}

void hotspot_options_consider(Spelling *spelling) {
    for (OptionFate fate = 0; fate < FATE_UNKNOWN; fate++) {
        const char *cursor = fates[fate].names;
        for (Text each; (each = next_name(&cursor)).bytes;)
            if (!is_family(each)) spelling_consider(spelling, each);
    }
}

void hotspot_option_note(OptionFate fate, const char *argument) {
    // Turning off a collector that is not here asks for nothing.
    if (!fates[fate].notice || (fate == FATE_OTHER_COLLECTOR && after_prefix(argument, "-XX:-"))) return;
    uint32_t count = noted[fate].count;
    if (count == 0 || noted[fate].items[count - 1] != argument)
        VECTOR_PUSH(&option_arena, &noted[fate], argument);
}

void hotspot_options_print_notice(void) {
    bool has_begun = false;
    for (OptionFate fate = 0; fate < FATE_UNKNOWN; fate++) {
        if (noted[fate].count == 0) continue;
        fprintf(stderr, "%s %s", has_begun ? ";" : "Carafe:", fates[fate].notice);
        for (uint32_t index = 0; index < noted[fate].count; index++)
            fprintf(stderr, " %s", noted[fate].items[index]);
        has_begun = true;
    }
    if (has_begun) fputc('\n', stderr);
}

void hotspot_options_print_help(void) {
    enum { LINE_WIDTH = 110 };
    puts("\n## HotSpot's other -XX options\n\n"
         "These are accepted, so that existing launch scripts start. One line on standard error names all\n"
         "that had no effect. A `*` stands for any text.");
    for (OptionFate fate = 0; fate < FATE_UNKNOWN; fate++) {
        if (!fates[fate].heading) continue;
        printf("\n### %s\n", fates[fate].heading);
        size_t column = LINE_WIDTH;
        const char *cursor = fates[fate].names;
        for (Text each; (each = next_name(&cursor)).bytes;) {
            if (option_find(each)) continue;
            if (column + each.length + strlen(" ``") > LINE_WIDTH) column = 0;
            column += (size_t)printf("%c`%.*s`", column ? ' ' : '\n', TEXT_ARGUMENTS(each));
        }
        putchar('\n');
    }
}
