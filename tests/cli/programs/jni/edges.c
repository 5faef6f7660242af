/* The C half of Edges.java. */
#include <stdio.h>
#include <stdlib.h>

#include "Edges.h"

#define JNI(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)

static const char *chars(JNIEnv *env, jstring text) { return text ? JNI(GetStringUTFChars, text, NULL) : NULL; }

static jintArray numbers(JNIEnv *env, const jint *values, jsize count) {
    jintArray array = JNI(NewIntArray, count);
    JNI(SetIntArrayRegion, array, 0, count, values);
    return array;
}

jclass Java_Edges_find(JNIEnv *env, jclass own, jstring name) { return JNI(FindClass, chars(env, name)); }

jclass Java_Edges_define(JNIEnv *env, jclass own, jstring name, jobject loader, jbyteArray bytes) {
    return JNI(DefineClass, chars(env, name), loader, JNI(GetByteArrayElements, bytes, NULL), JNI(GetArrayLength, bytes));
}

jclass Java_Edges_superclass(JNIEnv *env, jclass own, jclass type) { return JNI(GetSuperclass, type); }

jboolean Java_Edges_isAssignable(JNIEnv *env, jclass own, jclass from, jclass to) { return JNI(IsAssignableFrom, from, to); }

jobject Java_Edges_module(JNIEnv *env, jclass own, jobject type) { return JNI(GetModule, type); }

jobject Java_Edges_allocate(JNIEnv *env, jclass own, jclass type) { return JNI(AllocObject, type); }

jobject Java_Edges_method(JNIEnv *env, jclass own, jclass type, jstring name, jstring descriptor, jboolean is_static) {
    jmethodID method = is_static ? JNI(GetStaticMethodID, type, chars(env, name), chars(env, descriptor))
                                 : JNI(GetMethodID, type, chars(env, name), chars(env, descriptor));
    return method ? JNI(ToReflectedMethod, type, method, is_static) : NULL;
}

jobject Java_Edges_field(JNIEnv *env, jclass own, jclass type, jstring name, jstring descriptor, jboolean is_static) {
    jfieldID field = is_static ? JNI(GetStaticFieldID, type, chars(env, name), chars(env, descriptor))
                               : JNI(GetFieldID, type, chars(env, name), chars(env, descriptor));
    return field ? JNI(ToReflectedField, type, field, is_static) : NULL;
}

/* A method that has a parameter gets 7. */
jobject Java_Edges_call(JNIEnv *env, jclass own, jobject receiver, jobject reflected, jboolean is_virtual) {
    jmethodID method = JNI(FromReflectedMethod, reflected);
    if (JNI(IsInstanceOf, reflected, JNI(FindClass, "java/lang/reflect/Constructor"))) {
        JNI(CallVoidMethod, receiver, method);
        return receiver;
    }
    return is_virtual ? JNI(CallObjectMethod, receiver, method, 7) : JNI(CallNonvirtualObjectMethod, receiver, own, method, 7);
}

void Java_Edges_register(JNIEnv *env, jclass own, jstring name, jstring descriptor) {
    JNINativeMethod method = {(char *)chars(env, name), (char *)chars(env, descriptor), abort};
    JNI(RegisterNatives, own, &method, 1);
}

void Java_Edges_setFlag(JNIEnv *env, jclass own, jobject holder, jint value) {
    JNI(SetBooleanField, holder, JNI(GetFieldID, JNI(GetObjectClass, holder), "flag", "Z"), value);
}

jobject Java_Edges_newArray(JNIEnv *env, jclass own, jclass component, jint length) {
    return JNI(NewObjectArray, length, component, NULL);
}

void Java_Edges_store(JNIEnv *env, jclass own, jobjectArray array, jint index, jobject value) {
    JNI(SetObjectArrayElement, array, index, value);
}

jboolean Java_Edges_copiesElements(JNIEnv *env, jclass own, jintArray array) {
    jboolean is_copy;
    JNI(ReleaseIntArrayElements, array, JNI(GetIntArrayElements, array, &is_copy), 0);
    return is_copy;
}

jstring Java_Edges_fromBytes(JNIEnv *env, jclass own, jbyteArray terminated) {
    return JNI(NewStringUTF, (char *)JNI(GetByteArrayElements, terminated, NULL));
}

jstring Java_Edges_region(JNIEnv *env, jclass own, jstring text, jint start, jint length) {
    char buffer[32] = "overwritten";
    JNI(GetStringUTFRegion, text, start, length, buffer);
    return JNI(ExceptionCheck) ? NULL : JNI(NewStringUTF, buffer);
}

jintArray Java_Edges_referenceTypes(JNIEnv *env, jclass own, jobject object) {
    jobject twice = JNI(NewGlobalRef, object);
    JNI(DeleteGlobalRef, twice);
    jobject global = JNI(NewGlobalRef, object), weak = JNI(NewWeakGlobalRef, object);
    JNI(PushLocalFrame, 1);
    jobject stale = JNI(NewLocalRef, own);
    JNI(PopLocalFrame, NULL);
    JNI(DeleteLocalRef, stale);
    jobject first = JNI(NewLocalRef, object), second = JNI(NewLocalRef, own);
    jint answers[] = {
        JNI(GetObjectRefType, NULL),        JNI(GetObjectRefType, object),   JNI(GetObjectRefType, global),
        JNI(GetObjectRefType, weak),        JNI(IsSameObject, first, weak),  JNI(IsSameObject, second, own),
        JNI(EnsureLocalCapacity, 1 << 16),  JNI(EnsureLocalCapacity, -1),    JNI(PushLocalFrame, 1 << 20),
    };
    return numbers(env, answers, sizeof answers / sizeof *answers);
}

jintArray Java_Edges_invocation(JNIEnv *env, jclass own) {
    JavaVM *vm, *second;
    void *found;
    jsize count;
    JavaVMInitArgs current = {.version = JNI_VERSION_1_8}, unknown = {.version = 77};
    JNI_GetCreatedJavaVMs(&vm, 1, &count);
    jint answers[] = {
        count,
        JNI_GetDefaultJavaVMInitArgs(&current),
        JNI_GetDefaultJavaVMInitArgs(&unknown),
        JNI_CreateJavaVM(&second, &found, &current),
        (*vm)->GetEnv(vm, &found, 77),
        (*vm)->AttachCurrentThread(vm, &found, NULL) == JNI_OK && found == env,
        (*vm)->DetachCurrentThread(vm),
    };
    return numbers(env, answers, sizeof answers / sizeof *answers);
}

/* Every string is held only by its local reference until the end, and across a collection. */
jobjectArray Java_Edges_keepLocals(JNIEnv *env, jclass own, jint count) {
    jstring *locals = malloc(count * sizeof *locals);
    for (int i = 0; i < count; i++) {
        char text[16];
        snprintf(text, sizeof text, "%d", i);
        locals[i] = JNI(NewStringUTF, text);
    }
    jclass system = JNI(FindClass, "java/lang/System");
    JNI(CallStaticVoidMethod, system, JNI(GetStaticMethodID, system, "gc", "()V"));
    jobjectArray all = JNI(NewObjectArray, count, JNI(FindClass, "java/lang/String"), NULL);
    for (int i = 0; i < count; i++) JNI(SetObjectArrayElement, all, i, locals[i]);
    free(locals);
    return all;
}

jlong Java_Edges_sumByRegions(JNIEnv *env, jclass own, jstring text) {
    jlong sum = 0;
    for (jsize start = 0, length = JNI(GetStringLength, text); start < length; start += 8) {
        jchar units[2];
        JNI(GetStringRegion, text, start, 2, units);
        sum += units[0] + units[1];
    }
    return sum;
}

void Java_Edges_giveUp(JNIEnv *env, jclass own) { JNI(FatalError, "no way on"); }
