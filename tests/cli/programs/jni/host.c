/* The C half of Host.java. */
#define _GNU_SOURCE
#include <pthread.h>
#include <semaphore.h>
#include <setjmp.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <xmmintrin.h>

#include "Host.h"

#define JNI(function, ...) (*env)->function(env __VA_OPT__(,) __VA_ARGS__)

static JavaVM *vm;

jint JNI_OnLoad(JavaVM *loaded_by, void *reserved) {
    vm = loaded_by;
    return JNI_VERSION_1_8;
}

__attribute__((constructor)) static void load(void) {
    if (getenv("FAST_MATH")) _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
}

static void run(JNIEnv *env, jobject body) {
    JNI(CallVoidMethod, body, JNI(GetMethodID, JNI(GetObjectClass, body), "run", "()V"));
}

static int is_blocked(int signal) {
    sigset_t mask;
    pthread_sigmask(SIG_BLOCK, NULL, &mask);
    return sigismember(&mask, signal);
}

/* Threads */

typedef struct {
    jobject body;
    int habit;
    int is_well;
} Task;

static void detach(void *task) { ((Task *)task)->is_well = (*vm)->DetachCurrentThread(vm) == JNI_OK; }

static void *attach_and_run(void *argument) {
    Task *task = argument;
    JNIEnv *env;
    pthread_setname_np(pthread_self(), "named by C");
    if (task->habit == Host_BLOCKS_SIGNALS) Java_Host_blockSignals(NULL, NULL);
    if ((*vm)->AttachCurrentThreadAsDaemon(vm, (void **)&env, NULL) != JNI_OK) return NULL;
    if (task->habit == Host_FLUSHES_SUBNORMALS) _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
    run(env, task->body);
    if (task->habit == Host_FLUSHES_SUBNORMALS && _MM_GET_FLUSH_ZERO_MODE() != _MM_FLUSH_ZERO_ON) return NULL;
    if (task->habit == Host_DETACHES_LATE) {
        pthread_key_t key;
        pthread_key_create(&key, detach);
        pthread_setspecific(key, task);
    } else if (task->habit == Host_NEVER_DETACHES) {
        task->is_well = 1;
    } else {
        detach(task);
        task->is_well &= is_blocked(SIGSEGV) == (task->habit == Host_BLOCKS_SIGNALS);
    }
    return NULL;
}

jboolean Java_Host_onOwnThread(JNIEnv *env, jclass own, jobject body, jint stack_kibibytes, jint habit) {
    Task task = {JNI(NewGlobalRef, body), habit, 0};
    pthread_t thread;
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, stack_kibibytes << 10);
    pthread_create(&thread, &attributes, attach_and_run, &task);
    pthread_join(thread, NULL);
    return task.is_well;
}

void Java_Host_whileLocked(JNIEnv *env, jobject self, jobject lock, jobject body) {
    JNI(MonitorEnter, lock);
    JNI(MonitorEnter, lock);
    run(env, body);
    JNI(MonitorExit, lock);
    JNI(MonitorExit, lock);
}

void Java_Host_enter(JNIEnv *env, jclass own, jobject lock) { JNI(MonitorEnter, lock); }

/* Signals */

static atomic_long calls;
static sigjmp_buf before_fault;
static volatile sig_atomic_t expects_fault;

void Java_Host_blockSignals(JNIEnv *env, jclass own) {
    sigset_t all;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, NULL);
    sigprocmask(SIG_SETMASK, &all, NULL);
}

jboolean Java_Host_blocksUserSignal(JNIEnv *env, jclass own) {
    calls++;
    return is_blocked(SIGUSR1);
}

static void on_fault(int signal, siginfo_t *info, void *context) {
    if (!expects_fault) _exit(7);
    siglongjmp(before_fault, info->si_addr == (void *)24 && is_blocked(SIGUSR1) ? 1 : 2);
}

void Java_Host_handleFaults(JNIEnv *env, jclass own) {
    struct sigaction action = {.sa_sigaction = on_fault, .sa_flags = SA_SIGINFO};
    sigaddset(&action.sa_mask, SIGUSR1);
    sigaction(SIGSEGV, &action, NULL);
}

jboolean Java_Host_recoversFromFault(JNIEnv *env, jclass own) {
    static int *volatile unmapped = (int *)24;
    expects_fault = 1;
    int outcome = sigsetjmp(before_fault, 1);
    if (outcome == 0) *unmapped = 1;
    expects_fault = 0;
    return outcome == 1;
}

/* Exit */

static int cleans_up;
static JNIEnv *kept_env;
static jobject kept_reference;
static pthread_t worker;
static sem_t worker_attached, worker_may_end;

static void report(void) {
    void *env;
    long before = calls;
    usleep(50000);
    /* One call may have been under way. */
    printf("Java has stopped: %d\n", calls - before <= 1);
    printf("GetEnv: %d\n", (*vm)->GetEnv(vm, &env, JNI_VERSION_1_8));
    printf("AttachCurrentThread: %d\n", (*vm)->AttachCurrentThread(vm, &env, NULL));
}

static void *work(void *unused) {
    void *env;
    (*vm)->AttachCurrentThreadAsDaemon(vm, &env, NULL);
    sem_post(&worker_attached);
    sem_wait(&worker_may_end);
    (*vm)->DetachCurrentThread(vm);
    return NULL;
}

static void release(void) {
    (*kept_env)->DeleteGlobalRef(kept_env, kept_reference);
    sem_post(&worker_may_end);
    pthread_join(worker, NULL);
    puts("the worker has gone");
}

__attribute__((destructor)) static void unload(void) {
    if (cleans_up) puts("destructor");
}

void Java_Host_cleanUpAtExit(JNIEnv *env, jclass own, jboolean uses_jni) {
    cleans_up = 1;
    atexit(uses_jni ? release : report);
    if (uses_jni) {
        kept_env = env;
        kept_reference = JNI(NewGlobalRef, own);
        sem_init(&worker_attached, 0, 0);
        sem_init(&worker_may_end, 0, 0);
        pthread_create(&worker, NULL, work, NULL);
        sem_wait(&worker_attached);
    }
}
