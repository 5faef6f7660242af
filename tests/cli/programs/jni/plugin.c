#include <stdio.h>

#include "Plugin.h"

static jweak plugin;
static int calls;

JNIEXPORT jint JNICALL JNI_OnLoad(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    plugin = (*env)->NewWeakGlobalRef(env, (*env)->FindClass(env, "Plugin"));
    return JNI_VERSION_1_8;
}

JNIEXPORT void JNICALL JNI_OnUnload(JavaVM *vm, void *reserved) {
    JNIEnv *env;
    (*vm)->GetEnv(vm, (void **)&env, JNI_VERSION_1_8);
    printf("unloading, and the class is gone: %d\n", (*env)->IsSameObject(env, plugin, NULL));
    fflush(stdout);
    (*env)->DeleteWeakGlobalRef(env, plugin);
}

JNIEXPORT jint JNICALL Java_Plugin_countCall(JNIEnv *env, jclass class) {
    return ++calls;
}
