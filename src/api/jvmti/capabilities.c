// What agents may ask for.
#include "api/jvmti/events.h"
#include "base/options.h"

static const Capabilities at_any_time = {{
    .can_redefine_classes = true,
    .can_redefine_any_class = true,
    .can_retransform_classes = true,
    .can_retransform_any_class = true,
    .can_generate_all_class_hook_events = true,
    .can_set_native_method_prefix = true,
    .can_maintain_original_method_order = true,
    .can_get_bytecodes = true,
    .can_get_constant_pool = true,
    .can_get_line_numbers = true,
    .can_get_source_file_name = true,
    .can_get_source_debug_extension = true,
    .can_get_synthetic_attribute = true,
    .can_tag_objects = true,
    .can_generate_object_free_events = true,
    .can_generate_garbage_collection_events = true,
    .can_generate_monitor_events = true,
    .can_get_monitor_info = true,
    .can_get_owned_monitor_info = true,
    .can_get_owned_monitor_stack_depth_info = true,
    .can_get_current_contended_monitor = true,
    .can_get_thread_cpu_time = true,
    .can_get_current_thread_cpu_time = true,
    .can_suspend = true,
}};

// These change the code that the VM generates, so one of them has to be asked for before there is any.
static const Capabilities of_debuggers = {{
    .can_access_local_variables = true,
    .can_generate_breakpoint_events = true,
    .can_generate_single_step_events = true,
    .can_generate_method_entry_events = true,
    .can_generate_method_exit_events = true,
    .can_generate_frame_pop_events = true,
    .can_generate_exception_events = true,
    .can_generate_field_access_events = true,
    .can_generate_field_modification_events = true,
    .can_pop_frame = true,
    .can_force_early_return = true,
    .can_signal_thread = true,
    .can_support_virtual_threads = true,
}};

static Capabilities potential(const Environment *environment) {
    Capabilities result = at_any_time;
    if (phase == JVMTI_PHASE_ONLOAD || options.is_debuggable) result.bits |= of_debuggers.bits;
    // Its place among the transformers is settled.
    if (!environment->retransforms && environment->enabled & EVENT_BIT(ClassFileLoadHook))
        result.named.can_retransform_classes = false;
    return result;
}

static jvmtiError GetPotentialCapabilities(jvmtiEnv *jvmti, jvmtiCapabilities *result) {
    ALLOW(LOADING | LIVE);
    ANSWER(result, potential(environment_of(jvmti)).named);
}

static jvmtiError GetCapabilities(jvmtiEnv *jvmti, jvmtiCapabilities *result) {
    ALLOW(ALWAYS_ALLOWED);
    ANSWER(result, environment_of(jvmti)->capabilities.named);
}

static jvmtiError AddCapabilities(jvmtiEnv *jvmti, const jvmtiCapabilities *wanted) {
    ALLOW(LOADING | LIVE);
    REQUIRE(wanted, NULL_POINTER);
    Environment *environment = environment_of(jvmti);
    Capabilities added = {*wanted};
    mutex_lock(&jvmti_lock);
    bool is_available = !(added.bits & ~potential(environment).bits);
    if (is_available) {
        environment->capabilities.bits |= added.bits;
        environment->retransforms |= wanted->can_retransform_classes;
        if (added.bits & of_debuggers.bits) options.is_debuggable = true;
    }
    mutex_unlock(&jvmti_lock);
    return is_available ? JVMTI_ERROR_NONE : JVMTI_ERROR_NOT_AVAILABLE;
}

static jvmtiError RelinquishCapabilities(jvmtiEnv *jvmti, const jvmtiCapabilities *unwanted) {
    ALLOW(LOADING | LIVE);
    REQUIRE(unwanted, NULL_POINTER);
    mutex_lock(&jvmti_lock);
    environment_of(jvmti)->capabilities.bits &= ~(Capabilities){*unwanted}.bits;
    mutex_unlock(&jvmti_lock);
    return JVMTI_ERROR_NONE;
}

void capabilities_provide(jvmtiInterface_1 *table) {
    PROVIDE(GetPotentialCapabilities);
    PROVIDE(GetCapabilities);
    PROVIDE(AddCapabilities);
    PROVIDE(RelinquishCapabilities);
}
