#include "base/log.h"

#include "base/buffer.h"
#include "base/option_parsing.h"

#include <errno.h>
#include <inttypes.h>
#include <unistd.h>

#define DEFAULT_FILE_COUNT 5
#define DEFAULT_FILE_SIZE (20 * MIB)

// clang-format off
//    name             short name
#define DECORATORS(X) \
    X(time,            t) \
    X(utctime,         utc) \
    X(uptime,          u) \
    X(timemillis,      tm) \
    X(uptimemillis,    um) \
    X(timenanos,       tn) \
    X(uptimenanos,     un) \
    X(hostname,        hn) \
    X(pid,             p) \
    X(tid,             ti) \
    X(level,           l) \
    X(tags,            tg)

// The tags that HotSpot has. A selection may name any, so that launch scripts work.
static const char known_tags[] =
    "add,age,alloc,annotation,aot,arguments,array,attach,barrier,biasedlocking,blocks,bot,breakpoint,bytecode,"
    "cache," // Carafe's own
    "cause,cds,census,class,classhisto,cleanup,codecache,compaction,compilation,condy,constantpool,constraints,"
    "container,continuations,coops,cpu,cset,data,datacreation,dcmd,decoder,defaultmethods,deoptimization,"
    "dependencies,director,dump,dynamic,ergo,event,exceptions,exit,fastlock,finalizer,fingerprint,free,freelist,"
    "gc,handshake,hashtables,heap,heapdump,humongous,ihop,iklass,indy,init,inlinecache,inlining,install,"
    "interpreter,itables,jfr,jit,jmethod,jni,jvmci,jvmti,lambda,library,link,liveness,load,loader,logging,"
    "malloc,map,mark,marking,membername,memops,metadata,metaspace,methodcomparator,methodhandles,methodtrace,"
    "mirror,mmu,module,monitorinflation,monitormismatch,monitortable,native,nestmates,nmethod,nmt,normalize,"
    "numa,objecttagging,obsolete,oldobject,oom,oopmap,oops,oopstorage,os,owner,page,pagesize,parser,patch,path,"
    "perf,periodic,phases,placeholders,plab,preempt,preorder,preview,promotion,ptrqueue,purge,record,redefine,"
    "ref,refine,region,reloc,remset,resolve,safepoint,sampling,scavenge,sealed,setting,smr,stackbarrier,"
    "stackmap,stacktrace,stackwalk,start,startup,startuptime,state,stats,streaming,stringdedup,stringtable,"
    "stubs,subclass,survivor,suspend,sweep,symboltable,system,table,task,thread,throttle,timer,tlab,tracking,"
    "training,trimnative,unload,unmap,unshareable,update,valuebasedclasses,verification,verify,vmmutex,"
    "vmoperation,vmthread,vtables,vtablestubs";
// clang-format on

#define AS_ENUM(name, short_name) DECORATOR_##name,
typedef enum { DECORATORS(AS_ENUM) DECORATOR_COUNT } Decorator;
#define AS_NAMES(name, short_name) #name "," #short_name,
static const char decorator_names[][20] = {DECORATORS(AS_NAMES)};
#define AS_TAGS(name, tags) tags,
static const char tag_sets[][16] = {LOG_TAG_SETS(AS_TAGS)};
static const char level_names[][8] = {"off", "error", "warning", "info", "debug", "trace"};

typedef struct Output {
    const char *name;
    LogFile *file;
    uint8_t levels[LOG_TAG_SET_COUNT];
    uint32_t decorators;         // a bit for each
    int widths[DECORATOR_COUNT]; // the widest so far, so that columns line up
    struct Output *next;
} Output;

static Output *outputs;
static Mutex lock;

// Takes the text up to the next separator outside quotes from *rest, which is absent after the last part.
static Text split(Text *rest, char separator) {
    Text whole = *rest;
    size_t length = 0;
    for (bool is_quoted = false; length < whole.length && (is_quoted || whole.bytes[length] != separator);
         length++)
        is_quoted ^= whole.bytes[length] == '"';
    *rest = length < whole.length ? text_slice(whole, length + 1, whole.length) : (Text){0};
    return (Text){whole.bytes, length};
}

// Tags, levels and decorators may be written in any case.
static bool is_spelled(Text name, Text word) {
    return name.length == word.length && strncasecmp(name.bytes, word.bytes, word.length) == 0;
}

static bool list_contains(const char *list, Text word) {
    for (Text rest = text_of(list); rest.bytes;)
        if (is_spelled(split(&rest, ','), word)) return true;
    return false;
}

static bool refuse(const char *what, Text text) {
    return option_refuse(stderr, "Invalid %s '%.*s' in log configuration.", what, TEXT_ARGUMENTS(text));
}

// "gc+heap" is exactly those tags, and with a star, at least those.
static bool selects(Text tags, bool has_star, const char *tag_set) {
    int unnamed = 1;
    for (const char *letter = tag_set; *letter; letter++) unnamed += *letter == ',';
    for (; tags.bytes; unnamed--)
        if (!list_contains(tag_set, split(&tags, '+'))) return false;
    return has_star || unnamed == 0;
}

static bool apply_selection(uint8_t *levels, Text selection, bool *has_effect) {
    Text tags = split(&selection, '=');
    LogLevel level = selection.bytes ? LEVEL_OFF : LEVEL_INFO;
    while (selection.bytes && !is_spelled(text_of(level_names[level]), selection))
        if (++level == COUNT_OF(level_names)) return refuse("level", selection);
    bool has_star = tags.length > 0 && tags.bytes[tags.length - 1] == '*';
    tags.length -= has_star;
    bool is_all = is_spelled(TEXT("all"), tags);
    for (Text rest = tags; rest.bytes && !is_all;) {
        Text tag = split(&rest, '+');
        if (!list_contains(known_tags, tag)) return refuse("tag", tag);
    }
    *has_effect |= level < LEVEL_INFO;
    for (LogTags set = 0; set < LOG_TAG_SET_COUNT; set++) {
        if (!is_all && !selects(tags, has_star, tag_sets[set])) continue;
        levels[set] = level;
        *has_effect = true;
    }
    return true;
}

static bool parse_decorators(Text list, uint32_t *decorators) {
    *decorators = 0;
    if (list.length == 0) list = TEXT("uptime,level,tags");
    while (list.bytes && !is_spelled(TEXT("none"), list)) {
        Text name = split(&list, ',');
        Decorator decorator = 0;
        while (!list_contains(decorator_names[decorator], name))
            if (++decorator == DECORATOR_COUNT) return refuse("decorator", name);
        *decorators |= 1U << decorator;
    }
    return true;
}

static bool parse_rotation(Text list, size_t *file_count, size_t *file_size) {
    while (list.length > 0) {
        Text whole = split(&list, ','), value = whole, key = split(&value, '=');
        size_t *number = text_equal(key, TEXT("filecount"))  ? file_count
                         : text_equal(key, TEXT("filesize")) ? file_size
                                                             : NULL;
        if (text_equal(key, TEXT("foldmultilines"))) continue; // no message has several lines
        if (!number || !value.bytes || !option_parse_size(arena_copy_text(&option_arena, value), number))
            return refuse("option", whole);
    }
    return true;
}

static LogFile *open_output(const char *name, Text rotation) {
    size_t file_count = DEFAULT_FILE_COUNT, file_size = DEFAULT_FILE_SIZE;
    if (strcmp(name, "stdout") == 0) return log_file_of_descriptor(STDOUT_FILENO);
    if (strcmp(name, "stderr") == 0) return log_file_of_descriptor(STDERR_FILENO);
    if (!parse_rotation(rotation, &file_count, &file_size)) return NULL;
    LogFile *file = log_file_open(name, file_count, file_size);
    if (!file) option_refuse(stderr, "Error opening log file '%s': %s", name, strerror(errno));
    return file;
}

// An output that is new has no file yet, and is not in the list.
static Output *find_output(Text name) {
    if (text_starts_with(name, TEXT("file="))) split(&name, '=');
    if (name.length > 2 && name.bytes[0] == '"') name = text_slice(name, 1, name.length - 1);
    if (name.length == 0) name = TEXT("stdout");
    for (Output *output = outputs; output; output = output->next)
        if (text_equal(name, text_of(output->name))) return output;
    Output *output = ARENA_NEW(&option_arena, Output, 1);
    output->name = arena_copy_text(&option_arena, name);
    return output;
}

LogRequestOutcome log_configure(const char *request) {
    if (strcmp(request, "disable") == 0) {
        for (Output *output = outputs; output; output = output->next)
            memset(output->levels, 0, sizeof output->levels);
        return LOG_REQUEST_APPLIED;
    }
    Text rest = text_of(request), selections = split(&rest, ':');
    if (text_equal(selections, TEXT("async"))) return LOG_REQUEST_EMPTY;
    Output *output = find_output(split(&rest, ':'));
    bool has_effect = false;
    if (selections.length == 0) selections = TEXT("all");
    while (selections.bytes)
        if (!apply_selection(output->levels, split(&selections, ','), &has_effect))
            return LOG_REQUEST_INVALID;
    if (!parse_decorators(split(&rest, ':'), &output->decorators)) return LOG_REQUEST_INVALID;
    if (!output->file) {
        if (!(output->file = open_output(output->name, rest))) return LOG_REQUEST_INVALID;
        output->next = outputs;
        outputs = output;
    }
    return has_effect ? LOG_REQUEST_APPLIED : LOG_REQUEST_EMPTY;
}

void log_print_help(void) {
    puts("Usage: -Xlog[:SELECTIONS[:OUTPUT[:DECORATORS[:ROTATION]]]], or -Xlog:disable\n"
         "As in: -Xlog:gc*,gc+age=trace:file=gc-%p.log:time,level,tags:filecount=5,filesize=20m\n\n"
         "A selection is TAG[+TAG...][*][=LEVEL], and a star allows more tags.\n"
         "The output is stdout, stderr or file=PATH, with %p for the process, %t for the time and %hn for "
         "the host.");
    fputs("\nLevels:", stdout);
    for (size_t level = 0; level < COUNT_OF(level_names); level++) printf(" %s", level_names[level]);
    fputs("\nDecorators, with their short names:", stdout);
    for (Decorator each = 0; each < DECORATOR_COUNT; each++) printf(" %s", decorator_names[each]);
    fputs("\nLines have these sets of tags:", stdout);
    for (LogTags set = 0; set < LOG_TAG_SET_COUNT; set++) printf(" %s", tag_sets[set]);
    puts("\nHotSpot's other tags are accepted, and select nothing.");
}

void log_silence(void) { outputs = NULL; }

bool log_is_enabled(LogTags tags, LogLevel level) {
    for (const Output *output = outputs; output; output = output->next)
        if (output->levels[tags] >= level) return true;
    return false;
}

bool log_is_on_standard_output(LogTags tags) {
    const Output *output = outputs;
    while (output && strcmp(output->name, "stdout") != 0) output = output->next;
    return output && output->levels[tags] >= LEVEL_INFO;
}

static const char *decoration(Arena *arena, Decorator decorator, LogTags tags, LogLevel level) {
    int64_t uptime = os_uptime_nanos();
    char host[256] = "";
    switch (decorator) {
    case DECORATOR_time:
    case DECORATOR_utctime: return log_format_date(arena, uptime, decorator == DECORATOR_utctime);
    case DECORATOR_uptime: return arena_format(arena, "%ss", log_format_seconds(arena, uptime, 3));
    case DECORATOR_timemillis: return arena_format(arena, "%" PRId64 "ms", os_epoch_nanos() / 1000000);
    case DECORATOR_uptimemillis: return arena_format(arena, "%" PRId64 "ms", uptime / 1000000);
    case DECORATOR_timenanos: return arena_format(arena, "%" PRId64 "ns", os_monotonic_nanos());
    case DECORATOR_uptimenanos: return arena_format(arena, "%" PRId64 "ns", uptime);
    case DECORATOR_hostname: gethostname(host, sizeof host - 1); return arena_format(arena, "%s", host);
    case DECORATOR_pid: return arena_format(arena, "%d", getpid());
    case DECORATOR_tid: return arena_format(arena, "%d", gettid());
    case DECORATOR_level: return level_names[level];
    default: return tag_sets[tags];
    }
}

static void print_to(Output *output, LogTags tags, LogLevel level, const char *message) {
    SCOPED_ARENA(arena);
    Buffer line = {.arena = &arena};
    for (Decorator decorator = 0; decorator < DECORATOR_COUNT; decorator++) {
        if (!(output->decorators >> decorator & 1)) continue;
        const char *text = decoration(&arena, decorator, tags, level);
        output->widths[decorator] = MAXIMUM(output->widths[decorator], (int)strlen(text));
        buffer_append_text(&line, text_of(arena_format(&arena, "[%-*s]", output->widths[decorator], text)));
    }
    buffer_append_text(&line,
                       text_of(arena_format(&arena, "%s%s\n", output->decorators ? " " : "", message)));
    log_file_write(output->file, buffer_text(&line));
}

void log_print(LogTags tags, LogLevel level, const char *format, ...) {
    if (!log_is_enabled(tags, level)) return;
    SCOPED_ARENA(arena);
    va_list arguments;
    va_start(arguments, format);
    const char *message = arena_printable(&arena, arena_format_list(&arena, format, arguments));
    va_end(arguments);
    mutex_lock(&lock);
    for (Output *output = outputs; output; output = output->next)
        if (output->levels[tags] >= level) print_to(output, tags, level, message);
    mutex_unlock(&lock);
}
