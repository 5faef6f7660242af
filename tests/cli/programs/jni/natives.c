/* The C half of Natives.java. */
#include <pthread.h>
#include <stdio.h>

#include "Natives.h"

static JavaVM *vm;

static jint registered(JNIEnv *env, jclass class) { return (*env)->GetVersion(env); }

JNIEXPORT jint JNI_OnLoad(JavaVM *loaded_by, void *reserved) {
    JNIEnv *env;
    JNINativeMethod method = {"registered", "()I", registered};
    vm = loaded_by;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    (*env)->RegisterNatives(env, (*env)->FindClass(env, "Natives"), &method, 1);
    return JNI_VERSION_1_8;
}

JNIEXPORT jdouble Java_Natives_mix(JNIEnv *env, jclass class, jbyte b, jchar c, jshort s, jint i, jlong l, jfloat f,
                                   jdouble d, jboolean z, jfloat f2, jint i2, jdouble d2, jdouble d3, jdouble d4,
                                   jdouble d5, jdouble d6, jfloat last) {
    double all[] = {b, c, s, i, l, f, d, z, f2, i2, d2, d3, d4, d5, d6, last}, sum = 0;
    for (int position = 0; position < 16; position++) sum += all[position] * (position + 1);
    return sum;
}

JNIEXPORT jint Java_Natives_twice__I(JNIEnv *env, jclass class, jint value) { return 2 * value; }

JNIEXPORT jstring Java_Natives_twice__Ljava_lang_String_2(JNIEnv *env, jclass class, jstring text) {
    char buffer[64];
    const char *chars = (*env)->GetStringUTFChars(env, text, NULL);
    snprintf(buffer, sizeof buffer, "%s%s%d", chars, chars, (*env)->GetStringUTFLength(env, text));
    (*env)->ReleaseStringUTFChars(env, text, chars);
    return (*env)->NewStringUTF(env, buffer);
}

JNIEXPORT jintArray Java_Natives_reverse(JNIEnv *env, jclass class, jintArray numbers, jbyteArray bytes) {
    jsize length = (*env)->GetArrayLength(env, numbers);
    jintArray result = (*env)->NewIntArray(env, length);
    jint *elements = (*env)->GetIntArrayElements(env, numbers, NULL);
    for (jsize i = 0; i < length; i++) (*env)->SetIntArrayRegion(env, result, length - 1 - i, 1, elements + i);
    (*env)->ReleaseIntArrayElements(env, numbers, elements, JNI_ABORT);
    jbyte *critical = (*env)->GetPrimitiveArrayCritical(env, bytes, NULL);
    critical[0] = -1;
    (*env)->ReleasePrimitiveArrayCritical(env, bytes, critical, 0);
    return result;
}

JNIEXPORT jobject Java_Natives_callBack(JNIEnv *env, jobject self, jobjectArray slots) {
    (*env)->PushLocalFrame(env, 8);
    jclass class = (*env)->GetObjectClass(env, self), box = (*env)->FindClass(env, "java/lang/Character");
    (*env)->SetLongField(env, self, (*env)->GetFieldID(env, class, "total", "J"), 1LL << 40);
    (*env)->SetStaticIntField(env, class, (*env)->GetStaticFieldID(env, class, "count", "I"), -3);
    jobject made = (*env)->NewObject(env, box, (*env)->GetMethodID(env, box, "<init>", "(C)V"), 'c');
    jmethodID describe = (*env)->GetMethodID(env, class, "describe", "(FJBLjava/lang/Object;)Ljava/lang/String;");
    jobject first = (*env)->GetObjectArrayElement(env, slots, 0);
    jobject text = (*env)->CallObjectMethod(env, self, describe, 1.5f, (jlong)-2, (jbyte)-3, first);
    (*env)->SetObjectArrayElement(env, slots, 1, made);
    return (*env)->PopLocalFrame(env, text);
}

static void run(JNIEnv *env, jobject body) {
    (*env)->CallVoidMethod(env, body, (*env)->GetMethodID(env, (*env)->FindClass(env, "java/lang/Runnable"), "run", "()V"));
}

JNIEXPORT void Java_Natives_rethrow(JNIEnv *env, jclass class, jobject failing) {
    run(env, failing);
    jthrowable thrown = (*env)->ExceptionOccurred(env);
    (*env)->ExceptionClear(env);
    jboolean is_bounds = (*env)->IsInstanceOf(env, thrown, (*env)->FindClass(env, "java/lang/IndexOutOfBoundsException"));
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalStateException"), is_bounds ? "bounds" : "other");
}

/* Whether a weak reference to this object survives a collection that clears one to garbage. */
JNIEXPORT jboolean Java_Natives_outlives(JNIEnv *env, jclass class, jobject object) {
    jobject garbage = (*env)->AllocObject(env, class);
    jweak kept = (*env)->NewWeakGlobalRef(env, object), lost = (*env)->NewWeakGlobalRef(env, garbage);
    (*env)->DeleteLocalRef(env, garbage);
    jclass system = (*env)->FindClass(env, "java/lang/System");
    (*env)->CallStaticVoidMethod(env, system, (*env)->GetStaticMethodID(env, system, "gc", "()V"));
    return (*env)->IsSameObject(env, kept, object) && (*env)->IsSameObject(env, lost, NULL);
}

JNIEXPORT jobject Java_Natives_swap(JNIEnv *env, jclass class, jobject buffer) {
    static char swapped[2];
    swapped[1] = *(char *)(*env)->GetDirectBufferAddress(env, buffer);
    return (*env)->NewDirectByteBuffer(env, swapped, (*env)->GetDirectBufferCapacity(env, buffer));
}

static void *attach_and_run(void *body) {
    JNIEnv *env;
    JavaVMAttachArgs arguments = {JNI_VERSION_1_8, "from C", NULL};
    (*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, &arguments);
    run(env, body);
    (*env)->DeleteGlobalRef(env, body);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

JNIEXPORT void Java_Natives_onOwnThread(JNIEnv *env, jclass class, jobject body) {
    pthread_t thread;
    pthread_create(&thread, NULL, attach_and_run, (*env)->NewGlobalRef(env, body));
    pthread_join(thread, NULL);
}

JNIEXPORT jbyte Java_Natives_toByte(JNIEnv *env, jclass class, jint value) { return value; }

JNIEXPORT jchar Java_Natives_toChar(JNIEnv *env, jclass class, jint value) { return value; }

JNIEXPORT jshort Java_Natives_toShort(JNIEnv *env, jclass class, jint value) { return value; }

JNIEXPORT jboolean Java_Natives_toBoolean(JNIEnv *env, jclass class, jint value) { return value & 2; }

JNIEXPORT jfloat Java_Natives_toFloat(JNIEnv *env, jclass class, jlong value) { return value; }

JNIEXPORT jlong Java_Natives_weigh(JNIEnv *env, jclass class, jbyte b, jlong l, jchar c, jint i) {
    return b + l / 3 + 5L * c + 7L * i;
}

JNIEXPORT jobject Java_Natives_choose(JNIEnv *env, jobject self, jint which, jobject first, jobject second,
                                      jobject third) {
    jobject all[] = {self, first, second, third};
    /* It may collect, which moves the arguments. */
    (*env)->DeleteLocalRef(env, (*env)->NewByteArray(env, 10000));
    if (which < 4) return all[which];
    (*env)->ThrowNew(env, (*env)->FindClass(env, "java/lang/IllegalArgumentException"), "none");
    return NULL;
}

JNIEXPORT jint Java_Natives_descend(JNIEnv *env, jclass class, jint depth) {
    if (depth == 0) return 0;
    jmethodID below = (*env)->GetStaticMethodID(env, class, "below", "(I)I");
    return below == NULL ? 0 : (*env)->CallStaticIntMethod(env, class, below, depth);
}
