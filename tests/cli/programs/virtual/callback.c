#include <jni.h>
#include <pthread.h>
#include <stdio.h>

JNIEXPORT jboolean JNICALL Java_Callback_isVirtual(JNIEnv *env, jclass class, jobject thread) {
    return (*env)->IsVirtualThread(env, thread);
}

JNIEXPORT void JNICALL Java_Callback_callSleep(JNIEnv *env, jclass class) {
    pthread_t before = pthread_self();
    (*env)->CallStaticVoidMethod(env, class, (*env)->GetStaticMethodID(env, class, "sleep", "()V"));
    printf("same carrier %d\n", pthread_equal(before, pthread_self()) != 0);
    fflush(stdout);
}
