// Uses lookup.mlir's library from four threads, with runs that work and fail.

#include <rewright/Runtime/Model.h>

#include <assert.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>

static void expectError(const struct RewrightTensor *inputs, int64_t count,
                        const char *text) {
  struct RewrightTensor outputs[4];
  struct RewrightError error;
  assert(rewrightRun(inputs, count, outputs, &error) != 0);
  assert(strstr(error.message, text) && !outputs[0].data);
  assert(rewrightRun(inputs, count, outputs, NULL) != 0);
}

static void *work(void *seed) {
  for (int64_t round = 0; round < 40; ++round) {
    int64_t index[] = {round, *(int *)seed}, shape[] = {2, 2};
    float x[] = {1, 2, 3, 4};
    struct RewrightTensor outputs[4],
        inputs[] = {{"x", 1, 2, shape, x}, {"index", 7, 1, shape, index}};
    assert(rewrightRun(inputs, 2, outputs, NULL) == 0);
    const float *y = outputs[0].data;
    assert(outputs[0].shape[0] == 2 && y[1] == 2 * round &&
           y[3] == 4 * index[1]);
    for (int i = 0; i < 4; ++i)
      rewrightRelease(&outputs[i]);
    rewrightRelease(&outputs[0]);

    index[1] = 40;
    expectError(inputs, 2, "out of range");
    inputs[1] = inputs[0];
    expectError(inputs, 2, "given twice");
    inputs[0].data = (char *)x + 1;
    inputs[1] = (struct RewrightTensor){"index", 7, 1, shape, index};
    expectError(inputs, 2, "not aligned");
    inputs[1].data = NULL;
    expectError(inputs, 2, "null");
    shape[0] = round % 2 ? -1 : INT64_MAX;
    expectError(inputs, 2, "negative or too large");
    inputs[1].shape = NULL;
    expectError(inputs, 2, "no shape");
    expectError(NULL, 2, "no name");
  }
  return NULL;
}

int main(void) {
  assert(rewrightGetAbiVersion() == REWRIGHT_ABI_VERSION);
  struct RewrightError error;
  if (rewrightCheck(&error) != 0) {
    expectError(NULL, 0, error.message);
    puts(error.message);
    return 1;
  }
  const struct RewrightSignature *signature = rewrightGetSignature();
  assert(signature->numOutputs == 4 && signature->inputs[1].shape[0] == -1);
  pthread_t threads[4];
  int seeds[] = {3, 5, 7, 11};
  for (int i = 0; i < 4; ++i)
    pthread_create(&threads[i], NULL, work, &seeds[i]);
  for (int i = 0; i < 4; ++i)
    pthread_join(threads[i], NULL);
  return 0;
}
