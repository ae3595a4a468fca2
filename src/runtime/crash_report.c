#include "runtime/crash_report.h"

#include "base/options.h"
#include "cpu/x64/signal_context.h"
#include "runtime/java_thread.h"
#include "thread/stack_check.h"

#include <dlfcn.h>
#include <elf.h>
#include <execinfo.h>
#include <fcntl.h>
#include <limits.h>
#include <setjmp.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

#define SUMMARY_FRAMES 12
#define REPORT_FRAMES 200
// A crash inside the C library can leave a lock held that the report then waits for.
#define REPORT_SECONDS 30

void (*crash_abort_hook)(void);

static _Atomic pid_t reporter;
static sigjmp_buf next_section;
static bool is_in_section;
static const siginfo_t *crash_signal;
static const ucontext_t *crash_context;
static int output, frame_limit;

static void put(const void *bytes, size_t count) { UNUSED ssize_t written = write(output, bytes, count); }

PRINTF_LIKE(1) static void print(const char *format, ...) {
    char line[1024];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(line, sizeof line, format, arguments);
    va_end(arguments);
    put(line, strlen(line));
}

// Naming code

// dladdr knows only exported names, so this reads the library's full symbol table.
static bool print_static_function(const char *path, uintptr_t offset) {
    int file = open(path, O_RDONLY | O_CLOEXEC);
    size_t size = (size_t)lseek(file, 0, SEEK_END);
    const char *image = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
    close(file);
    if (image == MAP_FAILED) return false;
    const Elf64_Ehdr *header = (const Elf64_Ehdr *)image;
    const Elf64_Shdr *sections = (const Elf64_Shdr *)(image + header->e_shoff);
    bool found = false;
    for (const Elf64_Shdr *table = sections; table < sections + header->e_shnum; table++) {
        if (table->sh_type != SHT_SYMTAB) continue;
        const Elf64_Sym *symbols = (const Elf64_Sym *)(image + table->sh_offset);
        for (size_t i = 0; i < table->sh_size / sizeof *symbols && !found; i++) {
            found = ELF64_ST_TYPE(symbols[i].st_info) == STT_FUNC &&
                    offset - symbols[i].st_value < symbols[i].st_size;
            if (found) print("%s ", image + sections[table->sh_link].sh_offset + symbols[i].st_name);
        }
    }
    munmap((void *)image, size);
    return found;
}

static void print_method(const Method *method) {
    print("%s.%.*s%.*s", method->holder->name.bytes, TEXT_ARGUMENTS(method_name(method)),
          TEXT_ARGUMENTS(method_descriptor(method)));
}

static void print_code_address(CodeAddress pc) {
    const Code *code = code_find(code_original(pc));
    Dl_info library;
    if (code) {
        if (code->kind == CODE_COMPILED) print_method(code->scopes[0].body->method);
        print("%s (%#lx, at +%#lx)\n", code->kind == CODE_COMPILED ? ", compiled" : code->name, pc,
              code_original(pc) - code->start);
    } else if (dladdr((void *)pc, &library)) {
        uintptr_t offset = pc - (uintptr_t)library.dli_fbase;
        if (!print_static_function(library.dli_fname, offset) && library.dli_sname)
            print("%s ", library.dli_sname);
        print("(%s+%#lx)\n", basename(library.dli_fname), offset);
    } else {
        print("%#lx\n", pc);
    }
}

// Finding the Java frames. A fault in generated code, or in a C function that it called directly, leaves no
// java_sp, so this looks for the youngest place from which a walk reaches the thread's first upcall.

static char *find_java_sp(const Thread *thread) {
    char *sp = context_sp(crash_context);
    bool is_in_c = !code_find(context_pc(crash_context));
    if (is_in_c && thread->java_sp > sp && stack_is_whole(thread, thread->java_sp)) return thread->java_sp;
    for (sp = MAXIMUM(sp, thread->stack_start + 4 * KIB) + sizeof(CodeAddress); sp < thread->stack_end;
         sp += sizeof(CodeAddress))
        if (stack_is_whole(thread, sp)) return sp;
    return NULL;
}

// The sections

static void print_cause(void) {
    int number = crash_signal->si_signo;
    print("\nCarafe has crashed: SIG%s (%s)", sigabbrev_np(number), sigdescr_np(number));
    if (crash_signal->si_code > 0) print(" at address %#lx", (uintptr_t)crash_signal->si_addr);
    print(", process %d, thread %d\n", getpid(), gettid());
    if (options.stress)
        print("Under -XX:Stress=%s -XX:StressSeed=%ld\n", options.stress, (long)options.stress_seed);
}

static void print_native_stack(void) {
    CodeAddress pc = context_pc(crash_context);
    print("\nNative stack:\n  ");
    print_code_address(pc);
    void *frames[REPORT_FRAMES];
    int count = backtrace(frames, REPORT_FRAMES), first = 0;
    while (first < count && (CodeAddress)frames[first++] != pc) {
    } // the handler's own
    for (int i = first; i < count && i - first < frame_limit; i++) {
        print("  ");
        print_code_address((CodeAddress)frames[i] - 1); // inside the call
    }
}

static void print_activation(const MethodBody *body, int bci, const char *how) {
    print("  ");
    print_method(body->method);
    if (body->bytecode.code)
        print(" bci %d, line %d, %s\n", bci, bytecode_line_number(body->shape, &body->bytecode, bci), how);
    else
        print(" native\n");
}

static void print_java_stack(void) {
    const Thread *thread = current_thread;
    if (!thread) return;
    print("\nJava stack:\n");
    const Code *code = code_find(context_pc(crash_context));
    if (code && code->kind == CODE_COMPILED) {
        print("  ");
        print_code_address(context_pc(crash_context));
    } else if (code && code->kind == CODE_INTERPRETER &&
               stack_has_interpreted_frame(context_sp(crash_context))) {
        const InterpretedFrame *frame = (const InterpretedFrame *)context_sp(crash_context);
        print_activation(frame->body, (int)(frame->instruction - frame->body->bytecode.code),
                         "interpreted, as last stored");
    }
    StackWalk walk = {.next_sp = find_java_sp(thread)};
    for (int i = 0; i < frame_limit && stack_next_method(&walk); i++)
        print_activation(walk.body, walk.bci,
                         walk.scope  ? "inlined"
                         : walk.site ? "compiled"
                                     : "interpreted");
}

static void print_thread(void) {
    const Thread *thread = current_thread;
    if (!thread) return print("\nThe thread is not attached to the VM.\n");
    print("\nThread %p: %s, stack %p to %p, java_sp %p\n", (void *)thread,
          thread->state == THREAD_RUNNING ? "running" : "safe", (void *)thread->stack_start,
          (void *)thread->stack_end, (void *)thread->java_sp);
    if (exception_pending(thread))
        print("Pending exception: %s\n", object_class(ref_decode(thread->exception))->name.bytes);
}

static void print_registers(void) {
    print("\nRegisters:\n");
    for (size_t i = 0; i < COUNT_OF(context_register_names); i++)
        print("%7s %016lx%s", context_register_names[i], context_register(crash_context, i),
              i % 3 == 2 ? "\n" : "");
}

static void print_instructions(void) {
    const uint8_t *pc = (const uint8_t *)context_pc(crash_context);
    print("\nInstructions, from 32 bytes before the pc:\n");
    for (int i = -32; i < 32; i++) print(" %02x%s", pc[i], (i + 1) % 16 == 0 ? "\n" : "");
}

static void print_stack_words(void) {
    const uint64_t *sp = (const uint64_t *)context_sp(crash_context);
    print("\nTop of the stack:\n");
    for (int i = 0; i < 64; i += 4)
        print("  %p  %016lx %016lx %016lx %016lx\n", (void *)(sp + i), sp[i], sp[i + 1], sp[i + 2],
              sp[i + 3]);
}

static void print_options(void) {
    print("\nOptions:\n");
    for (uint32_t i = 0; i < options.arguments.count; i++) print("  %s\n", options.arguments.items[i]);
    const char *command = options_property("sun.java.command");
    if (command) print("Command: %s\n", command);
}

static void print_mappings(void) {
    print("\nMappings:\n");
    char buffer[1024];
    int file = open("/proc/self/maps", O_RDONLY | O_CLOEXEC);
    for (ssize_t count; (count = read(file, buffer, sizeof buffer)) > 0;) put(buffer, (size_t)count);
    close(file);
}

// The summary is the first three.
#define SUMMARY_SECTIONS 3
static void (*const sections[])(void) = {print_cause,       print_native_stack, print_java_stack,
                                         print_thread,      print_registers,    print_instructions,
                                         print_stack_words, print_options,      print_mappings};

static void print_section(void (*section)(void)) {
    is_in_section = true;
    if (sigsetjmp(next_section, true) == 0)
        section();
    else
        print(" [the rest cannot be read]\n");
    is_in_section = false;
}

static void print_sections(int file, size_t count, int frames) {
    output = file;
    frame_limit = frames;
    for (size_t i = 0; i < count; i++) print_section(sections[i]);
}

void crash_report_recover(void) {
    if (reporter == gettid() && is_in_section) siglongjmp(next_section, 1);
}

// Only its owner may read it: options and stacks can hold secrets.
static int create_private(const char *path) {
    return open(path, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
}

static int create_report(const char *folder, char *path) {
    snprintf(path, PATH_MAX, "%s/carafe_crash_%d.log", folder, getpid());
    return create_private(path);
}

static int create_named_report(const char *pattern, char *path) {
    const char *mark = strstr(pattern, "%p");
    if (!mark) return create_private(strncpy(path, pattern, PATH_MAX - 1));
    snprintf(path, PATH_MAX, "%.*s%d%s", (int)(mark - pattern), pattern, getpid(), mark + strlen("%p"));
    return create_private(path);
}

static void write_report(void) {
    static char folder[PATH_MAX / 2], path[PATH_MAX];
    print_sections(STDERR_FILENO, SUMMARY_SECTIONS, SUMMARY_FRAMES);
    int file = options.error_file ? create_named_report(options.error_file, path) : -1;
    if (file < 0 && getcwd(folder, sizeof folder)) file = create_report(folder, path);
    if (file < 0) file = create_report("/tmp", path);
    if (file < 0) return print("\nNo report could be written.\n");
    print("\nThe full report is in %s\n", path);
    print_sections(file, COUNT_OF(sections), REPORT_FRAMES);
}

void crash_report_and_abort(const siginfo_t *signal_information, const ucontext_t *context) {
    pid_t first = 0;
    if (atomic_compare_exchange_strong(&reporter, &first, gettid())) {
        crash_signal = signal_information;
        crash_context = context;
        signal(SIGALRM, SIG_DFL);
        alarm(REPORT_SECONDS);
        write_report();
        if (crash_abort_hook) crash_abort_hook();
    }
    while (reporter != gettid()) pause();
    signal(SIGABRT, SIG_DFL);
    abort();
}
