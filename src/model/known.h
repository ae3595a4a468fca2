// The classes and fields of the JDK that the VM itself uses. Fields are found by name when the boot loader
// defines their class; an ADDED field is not in the class file, and is invisible to Java.
#pragma once

#include "model/class.h"

// clang-format off
#define KNOWN_CLASSES(X) \
    X(Object, "java/lang/Object") \
    X(Class, "java/lang/Class") \
    X(String, "java/lang/String") \
    X(Cloneable, "java/lang/Cloneable") \
    X(Serializable, "java/io/Serializable") \
    X(Record, "java/lang/Record") \
    X(Objects, "java/util/Objects") \
    X(ClassLoader, "java/lang/ClassLoader") \
    X(PlatformClassLoader, "jdk/internal/loader/ClassLoaders$PlatformClassLoader") \
    X(Module, "java/lang/Module") \
    \
    X(ArchivedBootLayer, "jdk/internal/module/ArchivedBootLayer") \
    X(ModuleBootstrap, "jdk/internal/module/ModuleBootstrap") \
    X(BuiltinClassLoader, "jdk/internal/loader/BuiltinClassLoader") \
    X(URLClassPath, "jdk/internal/loader/URLClassPath") \
    X(JarLoader, "jdk/internal/loader/URLClassPath$JarLoader") \
    X(FileLoader, "jdk/internal/loader/URLClassPath$FileLoader") \
    X(JarFile, "java/util/jar/JarFile") \
    X(ZipFile, "java/util/zip/ZipFile") \
    X(ZipResource, "java/util/zip/ZipFile$CleanableResource") \
    X(ZipSource, "java/util/zip/ZipFile$Source") \
    X(RandomAccessFile, "java/io/RandomAccessFile") \
    X(FileDescriptor, "java/io/FileDescriptor") \
    X(File, "java/io/File") \
    X(ArrayList, "java/util/ArrayList") \
    \
    X(System, "java/lang/System") \
    X(Boolean, "java/lang/Boolean") \
    X(Character, "java/lang/Character") \
    X(Float, "java/lang/Float") \
    X(Double, "java/lang/Double") \
    X(Byte, "java/lang/Byte") \
    X(Short, "java/lang/Short") \
    X(Integer, "java/lang/Integer") \
    X(Long, "java/lang/Long") \
    \
    X(Thread, "java/lang/Thread") \
    X(ThreadFieldHolder, "java/lang/Thread$FieldHolder") \
    X(ThreadGroup, "java/lang/ThreadGroup") \
    X(VirtualThread, "java/lang/VirtualThread") \
    X(Continuation, "jdk/internal/vm/Continuation") \
    X(StackChunk, "jdk/internal/vm/StackChunk") \
    X(AbstractOwnableSynchronizer, "java/util/concurrent/locks/AbstractOwnableSynchronizer") \
    X(ThreadSnapshot, "jdk/internal/vm/ThreadSnapshot") \
    X(ThreadLock, "jdk/internal/vm/ThreadSnapshot$ThreadLock") \
    X(VmSupport, "jdk/internal/vm/VMSupport") \
    X(ThreadDumper, "jdk/internal/vm/ThreadDumper") \
    X(FinalizerHistogram, "java/lang/ref/FinalizerHistogram") \
    X(Signal, "jdk/internal/misc/Signal") \
    \
    X(ThreadInfo, "java/lang/management/ThreadInfo") \
    X(MemoryUsage, "java/lang/management/MemoryUsage") \
    X(MemoryPoolMXBean, "java/lang/management/MemoryPoolMXBean") \
    X(MemoryManagerMXBean, "java/lang/management/MemoryManagerMXBean") \
    X(MemoryPoolImpl, "sun/management/MemoryPoolImpl") \
    X(MemoryManagerImpl, "sun/management/MemoryManagerImpl") \
    X(GarbageCollectorImpl, "sun/management/GarbageCollectorImpl") \
    X(Modules, "jdk/internal/module/Modules") \
    X(ManagementAgent, "jdk/internal/agent/Agent") \
    X(GcInfo, "com/sun/management/GcInfo") \
    \
    X(Reference, "java/lang/ref/Reference") \
    X(SoftReference, "java/lang/ref/SoftReference") \
    X(WeakReference, "java/lang/ref/WeakReference") \
    X(FinalReference, "java/lang/ref/FinalReference") \
    X(PhantomReference, "java/lang/ref/PhantomReference") \
    X(Finalizer, "java/lang/ref/Finalizer") \
    \
    X(ReflectMethod, "java/lang/reflect/Method") \
    X(ReflectConstructor, "java/lang/reflect/Constructor") \
    X(ReflectField, "java/lang/reflect/Field") \
    X(AccessibleObject, "java/lang/reflect/AccessibleObject") \
    X(FieldAccessor, "jdk/internal/reflect/FieldAccessor") \
    X(HandleMethodAccessor, "jdk/internal/reflect/DirectMethodHandleAccessor") \
    X(NativeMethodAccessor, "jdk/internal/reflect/DirectMethodHandleAccessor$NativeAccessor") \
    X(HandleConstructorAccessor, "jdk/internal/reflect/DirectConstructorHandleAccessor") \
    X(NativeConstructorAccessor, "jdk/internal/reflect/DirectConstructorHandleAccessor$NativeAccessor") \
    X(MethodAccessorImpl, "jdk/internal/reflect/MethodAccessorImpl") \
    X(Parameter, "java/lang/reflect/Parameter") \
    X(RecordComponent, "java/lang/reflect/RecordComponent") \
    X(ConstantPool, "jdk/internal/reflect/ConstantPool") \
    X(AssertionStatusDirectives, "java/lang/AssertionStatusDirectives") \
    X(UnsafeConstants, "jdk/internal/misc/UnsafeConstants") \
    X(DirectByteBuffer, "java/nio/DirectByteBuffer") \
    X(Buffer, "java/nio/Buffer") \
    X(DirectBuffer, "sun/nio/ch/DirectBuffer") \
    X(NativeLibraries, "jdk/internal/loader/NativeLibraries") \
    X(Shutdown, "java/lang/Shutdown") \
    \
    X(MethodHandle, "java/lang/invoke/MethodHandle") \
    X(VarHandle, "java/lang/invoke/VarHandle") \
    X(MethodType, "java/lang/invoke/MethodType") \
    X(LambdaForm, "java/lang/invoke/LambdaForm") \
    X(MemberName, "java/lang/invoke/MemberName") \
    X(ResolvedMethodName, "java/lang/invoke/ResolvedMethodName") \
    X(MethodHandleNatives, "java/lang/invoke/MethodHandleNatives") \
    X(CallSite, "java/lang/invoke/CallSite") \
    X(NativeEntryPoint, "jdk/internal/foreign/abi/NativeEntryPoint") \
    X(VmStorage, "jdk/internal/foreign/abi/VMStorage") \
    X(CallRegisters, "jdk/internal/foreign/abi/UpcallLinker$CallRegs") \
    \
    X(StackTraceElement, "java/lang/StackTraceElement") \
    X(StackWalker, "java/lang/StackWalker") \
    X(AbstractStackWalker, "java/lang/StackStreamFactory$AbstractStackWalker") \
    X(ClassFrameInfo, "java/lang/ClassFrameInfo") \
    X(StackFrameInfo, "java/lang/StackFrameInfo") \
    X(LiveStackFrameInfo, "java/lang/LiveStackFrameInfo") \
    \
    X(MutableBigInteger, "java/math/MutableBigInteger") \
    X(AesCrypt, "com/sun/crypto/provider/AESCrypt") \
    X(FeedbackCipher, "com/sun/crypto/provider/FeedbackCipher") \
    X(CounterMode, "com/sun/crypto/provider/CounterMode") \
    X(CipherBlockChaining, "com/sun/crypto/provider/CipherBlockChaining") \
    X(Md5, "sun/security/provider/MD5") \
    X(Sha1, "sun/security/provider/SHA") \
    X(Sha256, "sun/security/provider/SHA2") \
    X(Sha512, "sun/security/provider/SHA5") \
    \
    X(Throwable, "java/lang/Throwable") \
    X(Error, "java/lang/Error") \
    X(AbstractMethodError, "java/lang/AbstractMethodError") \
    X(ArithmeticException, "java/lang/ArithmeticException") \
    X(ArrayIndexOutOfBoundsException, "java/lang/ArrayIndexOutOfBoundsException") \
    X(ArrayStoreException, "java/lang/ArrayStoreException") \
    X(BootstrapMethodError, "java/lang/BootstrapMethodError") \
    X(ClassCastException, "java/lang/ClassCastException") \
    X(ClassCircularityError, "java/lang/ClassCircularityError") \
    X(ClassFormatError, "java/lang/ClassFormatError") \
    X(ClassNotFoundException, "java/lang/ClassNotFoundException") \
    X(CloneNotSupportedException, "java/lang/CloneNotSupportedException") \
    X(ExceptionInInitializerError, "java/lang/ExceptionInInitializerError") \
    X(IllegalAccessError, "java/lang/IllegalAccessError") \
    X(IllegalAccessException, "java/lang/IllegalAccessException") \
    X(IllegalArgumentException, "java/lang/IllegalArgumentException") \
    X(IllegalMonitorStateException, "java/lang/IllegalMonitorStateException") \
    X(IllegalStateException, "java/lang/IllegalStateException") \
    X(IllegalThreadStateException, "java/lang/IllegalThreadStateException") \
    X(IncompatibleClassChangeError, "java/lang/IncompatibleClassChangeError") \
    X(IndexOutOfBoundsException, "java/lang/IndexOutOfBoundsException") \
    X(InstantiationError, "java/lang/InstantiationError") \
    X(InstantiationException, "java/lang/InstantiationException") \
    X(InternalError, "java/lang/InternalError") \
    X(InterruptedException, "java/lang/InterruptedException") \
    X(InvocationTargetException, "java/lang/reflect/InvocationTargetException") \
    X(IOException, "java/io/IOException") \
    X(LinkageError, "java/lang/LinkageError") \
    X(NegativeArraySizeException, "java/lang/NegativeArraySizeException") \
    X(NoClassDefFoundError, "java/lang/NoClassDefFoundError") \
    X(NoSuchFieldError, "java/lang/NoSuchFieldError") \
    X(NoSuchMethodError, "java/lang/NoSuchMethodError") \
    X(NullPointerException, "java/lang/NullPointerException") \
    X(OutOfMemoryError, "java/lang/OutOfMemoryError") \
    X(RuntimeException, "java/lang/RuntimeException") \
    X(SecurityException, "java/lang/SecurityException") \
    X(StackOverflowError, "java/lang/StackOverflowError") \
    X(StringIndexOutOfBoundsException, "java/lang/StringIndexOutOfBoundsException") \
    X(UnsatisfiedLinkError, "java/lang/UnsatisfiedLinkError") \
    X(UnsupportedClassVersionError, "java/lang/UnsupportedClassVersionError") \
    X(UnsupportedOperationException, "java/lang/UnsupportedOperationException") \
    X(VirtualMachineError, "java/lang/VirtualMachineError") \
    X(VerifyError, "java/lang/VerifyError")

// The last column is DECLARED, or the Kind of an added field. Added ints often hold narrow pointers.
// MemberName.vmIndex holds a Selector for linkToInterface, and also for linkToVirtual where a class inherits
// the method from an interface: a Selector is at least METASPACE_START, which no vtable index is.
#define KNOWN_FIELDS(X) \
    X(Class, vmClass, KIND_INT) \
    X(Class, vmSize, KIND_INT) /* of this mirror, with its statics */ \
    X(Class, vmStaticReferenceCount, KIND_INT) /* they start at the instance size of Class */ \
    X(Class, name, DECLARED) \
    X(Class, module, DECLARED) \
    X(Class, classLoader, DECLARED) \
    X(Class, classData, DECLARED) \
    X(Class, modifiers, DECLARED) \
    X(Class, primitive, DECLARED) \
    X(Class, componentType, DECLARED) \
    X(Class, protectionDomain, DECLARED) \
    X(Class, classRedefinedCount, DECLARED) \
    X(ClassLoader, vmLoader, KIND_INT) \
    X(ClassLoader, parent, DECLARED) \
    X(ClassLoader, name, DECLARED) \
    X(ClassLoader, nameAndId, DECLARED) \
    X(ClassLoader, unnamedModule, DECLARED) \
    X(ClassLoader, parallelLockMap, DECLARED) \
    X(Module, vmModule, KIND_INT) \
    X(Module, name, DECLARED) \
    X(Module, loader, DECLARED) \
    \
    X(ArchivedBootLayer, bootLayer, DECLARED) \
    X(BuiltinClassLoader, ucp, DECLARED) \
    X(URLClassPath, loaders, DECLARED) \
    X(JarLoader, jar, DECLARED) \
    X(FileLoader, dir, DECLARED) \
    X(JarFile, isMultiRelease, DECLARED) \
    X(ZipFile, res, DECLARED) \
    X(ZipResource, zsrc, DECLARED) \
    X(ZipSource, zfile, DECLARED) \
    X(ZipSource, cen, DECLARED) \
    X(ZipSource, locpos, DECLARED) \
    X(ZipSource, table, DECLARED) \
    X(ZipSource, entries, DECLARED) \
    X(ZipSource, signatureMetaNames, DECLARED) \
    X(RandomAccessFile, fd, DECLARED) \
    X(FileDescriptor, fd, DECLARED) \
    X(File, path, DECLARED) \
    X(ArrayList, elementData, DECLARED) \
    \
    X(String, value, DECLARED) \
    X(String, coder, DECLARED) \
    X(String, hash, DECLARED) \
    X(String, hashIsZero, DECLARED) \
    X(Buffer, address, DECLARED) \
    X(Buffer, capacity, DECLARED) \
    \
    X(Thread, eetop, DECLARED) /* the VM's Thread, while it is alive */ \
    X(Thread, interrupted, DECLARED) \
    X(Thread, holder, DECLARED) \
    X(Thread, name, DECLARED) \
    X(Thread, tid, DECLARED) \
    X(Thread, contextClassLoader, DECLARED) \
    X(Thread, parkBlocker, DECLARED) \
    X(Thread, scopedValueBindings, DECLARED) \
    X(ThreadFieldHolder, threadStatus, DECLARED) \
    X(ThreadFieldHolder, group, DECLARED) \
    X(ThreadFieldHolder, daemon, DECLARED) \
    X(ThreadFieldHolder, priority, DECLARED) \
    X(ThreadFieldHolder, stackSize, DECLARED) \
    X(ThreadGroup, parent, DECLARED) \
    X(ThreadGroup, name, DECLARED) \
    X(ThreadGroup, maxPriority, DECLARED) \
    X(ThreadGroup, daemon, DECLARED) \
    X(VirtualThread, state, DECLARED) \
    X(VirtualThread, cont, DECLARED) \
    X(VirtualThread, carrierThread, DECLARED) \
    X(VirtualThread, timeout, DECLARED) \
    X(VirtualThread, notified, DECLARED) \
    X(VirtualThread, blockPermit, DECLARED) \
    X(VirtualThread, onWaitingList, DECLARED) \
    X(VirtualThread, next, DECLARED) \
    X(Continuation, scope, DECLARED) \
    X(Continuation, tail, DECLARED) \
    X(Continuation, vmLargestChunk, KIND_INT) /* in bytes */ \
    X(Continuation, vmThawAction, KIND_BYTE) \
    X(Continuation, vmLocks, KIND_REFERENCE) /* the rest is for runtime/monitors */ \
    X(Continuation, vmLockCount, KIND_INT) \
    X(Continuation, vmMonitorCount, KIND_INT) \
    X(Continuation, vmBlocker, KIND_REFERENCE) \
    X(Continuation, vmWaiter, KIND_LONG) \
    X(StackChunk, parent, DECLARED) /* see thread/chunks.h */ \
    X(StackChunk, size, DECLARED) \
    X(StackChunk, sp, DECLARED) \
    X(StackChunk, vmFrames, KIND_REFERENCE) \
    X(StackChunk, vmReferences, KIND_REFERENCE) \
    X(StackChunk, vmBelow, KIND_SHORT) \
    X(StackChunk, vmKeptCount, KIND_SHORT) \
    X(StackChunk, vmInvalidations, KIND_INT) /* code_invalidations, when it was filled */ \
    X(ThreadSnapshot, carrierThread, DECLARED) \
    X(ThreadSnapshot, name, DECLARED) \
    X(ThreadSnapshot, threadStatus, DECLARED) \
    X(ThreadSnapshot, stackTrace, DECLARED) \
    X(ThreadSnapshot, locks, DECLARED) \
    X(ThreadSnapshot, blockerTypeOrdinal, DECLARED) \
    X(ThreadSnapshot, blockerObject, DECLARED) \
    X(ThreadLock, depth, DECLARED) \
    X(ThreadLock, obj, DECLARED) \
    X(AbstractOwnableSynchronizer, exclusiveOwnerThread, DECLARED) \
    \
    X(Reference, referent, DECLARED) \
    X(Reference, discovered, DECLARED) \
    X(Reference, next, DECLARED) \
    X(SoftReference, timestamp, DECLARED) \
    \
    X(MutableBigInteger, value, DECLARED) \
    X(MutableBigInteger, offset, DECLARED) \
    X(MutableBigInteger, intLen, DECLARED) \
    X(AesCrypt, K, DECLARED) \
    X(FeedbackCipher, embeddedCipher, DECLARED) \
    X(CounterMode, counter, DECLARED) \
    X(CounterMode, encryptedCounter, DECLARED) \
    X(CounterMode, used, DECLARED) \
    X(CipherBlockChaining, r, DECLARED) \
    X(Md5, state, DECLARED) \
    X(Sha1, state, DECLARED) \
    X(Sha256, state, DECLARED) \
    X(Sha512, state, DECLARED) \
    \
    X(Throwable, backtrace, DECLARED) \
    X(Throwable, cause, DECLARED) \
    X(Throwable, depth, DECLARED) \
    X(Throwable, detailMessage, DECLARED) \
    X(StackTraceElement, declaringClassObject, DECLARED) \
    X(StackTraceElement, classLoaderName, DECLARED) \
    X(StackTraceElement, moduleName, DECLARED) \
    X(StackTraceElement, moduleVersion, DECLARED) \
    X(StackTraceElement, declaringClass, DECLARED) \
    X(StackTraceElement, methodName, DECLARED) \
    X(StackTraceElement, fileName, DECLARED) \
    X(StackTraceElement, lineNumber, DECLARED) \
    X(ClassFrameInfo, classOrMemberName, DECLARED) \
    X(ClassFrameInfo, flags, DECLARED) \
    X(StackFrameInfo, name, DECLARED) \
    X(StackFrameInfo, type, DECLARED) \
    X(StackFrameInfo, bci, DECLARED) \
    X(StackFrameInfo, vmBody, KIND_INT) \
    X(StackFrameInfo, vmBci, KIND_INT) /* differs from bci where subroutines were inlined */ \
    X(LiveStackFrameInfo, monitors, DECLARED) \
    X(LiveStackFrameInfo, locals, DECLARED) \
    X(LiveStackFrameInfo, operands, DECLARED) \
    X(LiveStackFrameInfo, mode, DECLARED) \
    \
    X(ReflectMethod, clazz, DECLARED) \
    X(ReflectMethod, slot, DECLARED) \
    X(ReflectMethod, modifiers, DECLARED) \
    X(ReflectMethod, signature, DECLARED) \
    X(ReflectMethod, annotations, DECLARED) \
    X(ReflectMethod, parameterTypes, DECLARED) \
    X(ReflectMethod, exceptionTypes, DECLARED) \
    X(ReflectMethod, parameterAnnotations, DECLARED) \
    X(ReflectMethod, name, DECLARED) \
    X(ReflectMethod, returnType, DECLARED) \
    X(ReflectMethod, annotationDefault, DECLARED) \
    X(ReflectMethod, root, DECLARED) \
    X(ReflectMethod, vmColdCalls, KIND_INT) \
    X(ReflectConstructor, clazz, DECLARED) \
    X(ReflectConstructor, slot, DECLARED) \
    X(ReflectConstructor, modifiers, DECLARED) \
    X(ReflectConstructor, signature, DECLARED) \
    X(ReflectConstructor, annotations, DECLARED) \
    X(ReflectConstructor, parameterTypes, DECLARED) \
    X(ReflectConstructor, exceptionTypes, DECLARED) \
    X(ReflectConstructor, parameterAnnotations, DECLARED) \
    X(ReflectConstructor, root, DECLARED) \
    X(ReflectConstructor, vmColdCalls, KIND_INT) \
    X(NativeMethodAccessor, method, DECLARED) \
    X(NativeConstructorAccessor, ctor, DECLARED) \
    X(AccessibleObject, override, DECLARED) \
    X(ReflectField, root, DECLARED) \
    X(ReflectField, vmColdCalls, KIND_INT) \
    X(ReflectField, clazz, DECLARED) \
    X(ReflectField, slot, DECLARED) \
    X(ReflectField, modifiers, DECLARED) \
    X(ReflectField, signature, DECLARED) \
    X(ReflectField, annotations, DECLARED) \
    X(ReflectField, name, DECLARED) \
    X(ReflectField, type, DECLARED) \
    X(ReflectField, trustedFinal, DECLARED) \
    X(RecordComponent, clazz, DECLARED) \
    X(RecordComponent, name, DECLARED) \
    X(RecordComponent, type, DECLARED) \
    X(RecordComponent, accessor, DECLARED) \
    X(RecordComponent, signature, DECLARED) \
    X(RecordComponent, annotations, DECLARED) \
    X(RecordComponent, typeAnnotations, DECLARED) \
    X(ConstantPool, constantPoolOop, DECLARED) \
    X(AssertionStatusDirectives, classes, DECLARED) \
    X(AssertionStatusDirectives, classEnabled, DECLARED) \
    X(AssertionStatusDirectives, packages, DECLARED) \
    X(AssertionStatusDirectives, packageEnabled, DECLARED) \
    X(AssertionStatusDirectives, deflt, DECLARED) \
    \
    X(NativeEntryPoint, downcallStubAddress, DECLARED) /* a Method */ \
    X(VmStorage, type, DECLARED) \
    X(VmStorage, indexOrOffset, DECLARED) \
    X(CallRegisters, argRegs, DECLARED) \
    X(CallRegisters, retRegs, DECLARED) \
    \
    X(MethodHandle, type, DECLARED) \
    X(MethodHandle, form, DECLARED) \
    X(LambdaForm, vmentry, DECLARED) \
    X(MethodType, rtype, DECLARED) \
    X(MethodType, ptypes, DECLARED) \
    X(MemberName, clazz, DECLARED) \
    X(MemberName, name, DECLARED) \
    X(MemberName, type, DECLARED) \
    X(MemberName, flags, DECLARED) \
    X(MemberName, method, DECLARED) \
    X(MemberName, vmIndex, KIND_INT) /* a field's offset, a vtable index or NO_VTABLE_INDEX, or a Selector */ \
    X(ResolvedMethodName, vmTarget, KIND_INT) /* the Method */ \
    X(ResolvedMethodName, vmholder, DECLARED) \
    X(CallSite, target, DECLARED)
// clang-format on

#define DECLARED KIND_NONE

typedef enum {
#define AS_ENUM(name, internal_name) KNOWN_##name,
    KNOWN_CLASSES(AS_ENUM)
#undef AS_ENUM
        KNOWN_CLASS_COUNT
} KnownClass;

typedef enum {
#define AS_ENUM(holder, name, added) FIELD_##holder##_##name,
    KNOWN_FIELDS(AS_ENUM)
#undef AS_ENUM
        KNOWN_FIELD_COUNT
} KnownField;

typedef struct {
    KnownClass holder;
    Kind added;
    Text name;
} KnownFieldInfo;

extern const Text known_class_names[KNOWN_CLASS_COUNT];
extern const KnownFieldInfo known_fields[KNOWN_FIELD_COUNT];

// Which known class has that name, or KNOWN_CLASS_COUNT.
KnownClass known_class_named(Text name);

// NULL until the class is loaded; known_class in loader/loader.h loads it.
extern Class *known_classes[KNOWN_CLASS_COUNT];
// Valid once the holder is loaded, as it is whenever there is an instance.
extern uint32_t known_offsets[KNOWN_FIELD_COUNT];
// The primitive types and their array classes, by Kind. array_classes[KIND_REFERENCE] is Object[].
extern Class *primitive_classes[KIND_COUNT], *array_classes[KIND_COUNT];

#define OFFSET_OF(holder, name) known_offsets[FIELD_##holder##_##name]
#define KNOWN_FIELD(Type, object, holder, name) OBJECT_FIELD(Type, object, OFFSET_OF(holder, name))
#define KNOWN_REFERENCE(object, holder, name) object_get_reference(object, OFFSET_OF(holder, name))

static inline Class *mirror_class(const Object *mirror) {
    return widen_pointer(KNOWN_FIELD(uint32_t, mirror, Class, vmClass));
}

// The class that boxes a primitive. The boxes are listed in the order of the kinds.
static inline KnownClass box_class_of(Kind kind) { return KNOWN_Boolean + (kind - KIND_BOOLEAN); }
static_assert(KNOWN_Long - KNOWN_Boolean == KIND_LONG - KIND_BOOLEAN, "one box for each primitive kind");

// False for null.
static inline bool object_is_known(const Object *object, KnownClass known) {
    return object && known_classes[known] && class_is_subtype(object_class(object), known_classes[known]);
}

static inline size_t array_size(const Class *type, int32_t length) {
    return align_up(type->instance_size + ((size_t)length << type->element_shift), OBJECT_ALIGNMENT);
}

static inline size_t object_size_as(const Class *type, const Object *object) {
    if (LIKELY(type->layout < LAYOUT_MIRROR)) return type->instance_size;
    if (type->layout == LAYOUT_MIRROR) return KNOWN_FIELD(uint32_t, object, Class, vmSize);
    return array_size(type, array_length(object));
}

static inline size_t object_size(const Object *object) {
    return object_size_as(object_class(object), object);
}
