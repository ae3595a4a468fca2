// The parts of threads that Java cannot reach, or not often enough. There is no heap and no class here.
#include "runtime/faults.h"
#include "runtime/monitors/monitor_table.h"
#include "runtime/x64/sequences.h"
#include "thread/handles.h"
#include "thread/safepoint.h"

#include <setjmp.h>
#include <signal.h>
#include <stdarg.h>
#include <sys/mman.h>

#include <cmocka.h>

// The races run for this long, however many rounds that is on a busy machine.
#define RACE_NANOS 500000000

static MetaArena metaspace;

static void count_slot(UNUSED Ref *slot, void *count) { ++*(int *)count; }

static int handle_count(Thread *thread) {
    int count = 0;
    handles_visit(thread, count_slot, &count);
    return count;
}

static void handles_are_visited_until_their_scope_ends(UNUSED void **state) {
    Thread *thread = thread_prepare(NULL);
    for (int outer = 1; outer < 600; outer++) {
        Handle kept = handle_new(thread, ref_decode((Ref){outer}));
        {
            HANDLE_SCOPE(thread);
            for (int inner = 0; inner < 300; inner++) handle_new(thread, handle_get(kept));
            assert_int_equal(handle_count(thread), outer + 300);
        }
        assert_int_equal(handle_count(thread), outer);
        assert_int_equal(kept.slot->bits, outer);
    }
    thread_discard(NULL, thread);
}

// Safepoints

static _Atomic bool is_finished;
static volatile uint64_t steps; // taken only while RUNNING

static void *flicker(void *thread) {
    while (!is_finished) {
        thread_become_running(thread);
        steps++;
        thread_become_safe(thread);
    }
    return NULL;
}

static void no_thread_runs_during_a_pause(UNUSED void **state) {
    Thread *stopper = thread_prepare(NULL), *other = thread_prepare(NULL);
    pthread_t os_thread;
    pthread_create(&os_thread, NULL, flicker, other);
    uint64_t intrusions = 0;
    for (int64_t end = os_monotonic_nanos() + RACE_NANOS; os_monotonic_nanos() < end;) {
        for (uint64_t seen = steps; steps == seen;) {
        }
        safepoint_begin(stopper);
        uint64_t before = steps;
        for (int look = 0; look < 200; look++) intrusions += steps != before;
        safepoint_end(stopper);
    }
    is_finished = true;
    pthread_join(os_thread, NULL);
    assert_int_equal(intrusions, 0);
    thread_discard(NULL, stopper);
    thread_discard(NULL, other);
}

// Unlocking without an atomic instruction, against inflation

#define RACED_OBJECTS 100000

typedef bool Sequence(Thread *thread, Ref object); // false if it went to its slow path

static Sequence *callable(void (*emit)(Assembler *, Register, Label *)) {
    SCOPED_ARENA(arena);
    Assembler code = {.arena = &arena};
    Label slow = {0};
    asm_push(&code, in_register(THREAD_REGISTER));
    asm_move(&code, BITS_64, THREAD_REGISTER, RDI);
    asm_load(&code, BITS_32, RSI, in_register(RSI));
    emit(&code, RSI, &slow);
    for (int result = 1; result >= 0; result--) {
        if (result == 0) asm_bind(&code, &slow);
        asm_load_immediate(&code, RAX, result);
        asm_pop(&code, in_register(THREAD_REGISTER));
        asm_plain(&code, PLAIN_RET);
    }
    return (Sequence *)code_install_permanent(CODE_STUB, "sequence", code.bytes, code.size);
}

static Object *objects;
static _Atomic int begun = -1, inflated = -1;

static void *inflate_each(void *thread) {
    for (int next = 0; begun < RACED_OBJECTS;) {
        if (begun != next) continue;
        monitor_inflate(thread, &objects[next], "test");
        inflated = next++;
    }
    return NULL;
}

// Locks and unlocks until the object is inflated; then the monitor must be locked exactly if this held it.
static bool loses_nothing(Thread *owner, int index, Sequence *lock, Sequence *unlock) {
    Ref object = ref_encode(&objects[index]);
    begun = index;
    owner->lock_count = 0;
    while (inflated < index && lock(owner, object) && unlock(owner, object)) {
    }
    while (inflated < index) {
    }
    return object_lock_state(&objects[index]) == MARK_INFLATED &&
           monitor_find(object)->state == (owner->lock_count > 0 ? MONITOR_LOCKED : 0);
}

static void inflation_survives_a_racing_unlock(UNUSED void **state) {
    objects = metaspace_allocate(&metaspace, RACED_OBJECTS * sizeof *objects);
    Sequence *lock = callable(emit_lock), *unlock = callable(emit_unlock);
    Thread owner = {0}, contender = {0};
    pthread_t os_thread;
    pthread_create(&os_thread, NULL, inflate_each, &contender);
    int losses = 0;
    int64_t end = os_monotonic_nanos() + RACE_NANOS;
    for (int index = 0; index < RACED_OBJECTS && os_monotonic_nanos() < end; index++)
        losses += !loses_nothing(&owner, index, lock, unlock);
    begun = RACED_OBJECTS;
    pthread_join(os_thread, NULL);
    assert_int_equal(losses, 0);
}

// Faults

// A stub that makes the code that faulted return where it had got to, plus `mark`.
static void define_reporting_stub(Stub stub, int32_t mark) {
    SCOPED_ARENA(arena);
    Assembler code = {.arena = &arena};
    asm_pop(&code, in_register(RAX));
    asm_alu_immediate(&code, ALU_ADD, BITS_64, in_register(RAX), mark);
    asm_plain(&code, PLAIN_RET);
    *stub_slot(stub) = code_install_permanent(CODE_STUB, "report", code.bytes, code.size);
}

typedef CodeAddress Probe(uintptr_t address);

// Compiled code of one instruction with its argument, and a site for it.
static Probe *compiled(void (*instruction)(Assembler *, Operand), Operand operand) {
    static const CodeSite site = {.offset = 1};
    SCOPED_ARENA(arena);
    Assembler code = {.arena = &arena};
    instruction(&code, operand);
    Code *header = metaspace_allocate(&metaspace, sizeof *header);
    *header = (Code){.kind = CODE_COMPILED, .site_count = 1, .sites = &site};
    assert_true(code_install(header, code.bytes, code.size));
    return (Probe *)header->start;
}

static sigjmp_buf after_fault;
static void *volatile address_seen_by_host;

static void host_handler(UNUSED int number, siginfo_t *signal, UNUSED void *context) {
    address_seen_by_host = signal->si_addr;
    siglongjmp(after_fault, 1);
}

static void faults_go_to_stubs_or_to_the_host(UNUSED void **state) {
    sigaction(SIGSEGV, &(struct sigaction){.sa_sigaction = host_handler, .sa_flags = SA_SIGINFO}, NULL);
    faults_initialize();
    define_reporting_stub(STUB_TRAP, 1000);
    define_reporting_stub(STUB_DEOPTIMIZE, 2000);
    Probe *load = compiled(asm_push, at(RDI, 0)), *jump = compiled(asm_jump_indirect, in_register(RDI));
    assert_int_equal(load(12), (CodeAddress)load + 1 + 1000);
    assert_int_equal(jump(code_redirect((CodeAddress)load + 1)), (CodeAddress)load + 1 + 2000);

    void *forbidden = mmap(NULL, 4 * KIB, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (sigsetjmp(after_fault, true) == 0) load((uintptr_t)forbidden);
    assert_ptr_equal(address_seen_by_host, forbidden);
}

int main(void) {
    if (!address_map_reserve() || !code_space_initialize()) return 1;
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(handles_are_visited_until_their_scope_ends),
        cmocka_unit_test(no_thread_runs_during_a_pause),
        cmocka_unit_test(inflation_survives_a_racing_unlock),
        cmocka_unit_test(faults_go_to_stubs_or_to_the_host),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
