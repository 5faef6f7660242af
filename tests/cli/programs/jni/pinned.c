/* The C half of Pinned.java. */
#include <sched.h>
#include <stdatomic.h>

#include "Pinned.h"

#define JNI(function, ...) (*env)->function(env, __VA_ARGS__)

static atomic_int is_holding, is_released;

static void add_one(jint *elements, jsize length) {
    for (jsize i = 0; i < length; i++) elements[i]++;
}

void Java_Pinned_incrementLater(JNIEnv *env, jclass own, jintArray numbers) {
    jsize length = JNI(GetArrayLength, numbers);
    jint *elements = JNI(GetPrimitiveArrayCritical, numbers, NULL);
    is_holding = 1;
    while (!is_released) sched_yield();
    add_one(elements, length);
    JNI(ReleasePrimitiveArrayCritical, numbers, elements, 0);
}

void Java_Pinned_awaitHolder(JNIEnv *env, jclass own) {
    while (!is_holding) sched_yield();
}

void Java_Pinned_release(JNIEnv *env, jclass own) { is_released = 1; }

void Java_Pinned_increment(JNIEnv *env, jclass own, jintArray first, jintArray second, jint objects) {
    jsize first_length = JNI(GetArrayLength, first), second_length = JNI(GetArrayLength, second);
    jint *first_elements = JNI(GetPrimitiveArrayCritical, first, NULL);
    sched_yield();
    jint *second_elements = JNI(GetPrimitiveArrayCritical, second, NULL);
    for (int i = 0; i < objects; i++) JNI(DeleteLocalRef, JNI(NewByteArray, 1000));
    add_one(first_elements, first_length);
    add_one(second_elements, second_length);
    JNI(ReleasePrimitiveArrayCritical, second, second_elements, 0);
    JNI(ReleasePrimitiveArrayCritical, first, first_elements, 0);
}
