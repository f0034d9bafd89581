/*
 * An ordinary OpenCL program, which knows nothing of depverify: one queue uploads, and another computes and downloads.
 * With --drop-wait, the kernel does not wait for the upload. The result is usually right all the same.
 */
#include <CL/cl.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { COUNT = 1024, EXIT_USAGE = 2 };

static const char *source = "kernel void square(global const int *in, global int *out)\n"
                            "{\n"
                            "    size_t i = get_global_id(0);\n"
                            "    out[i] = in[i] * in[i];\n"
                            "}\n";

static void require(cl_int status, const char *step)
{
    if (status != CL_SUCCESS) {
        fprintf(stderr, "cannot %s: OpenCL error %d\n", step, status);
        exit(EXIT_USAGE);
    }
}

static cl_kernel build_kernel(cl_context context)
{
    cl_int status;
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, &status);
    require(status, "create the program");
    require(clBuildProgram(program, 0, NULL, NULL, NULL, NULL), "build the program");
    cl_kernel kernel = clCreateKernel(program, "square", &status);
    require(status, "create the kernel");
    clReleaseProgram(program);
    return kernel;
}

int main(int argc, char **argv)
{
    bool drops_wait = argc == 2 && !strcmp(argv[1], "--drop-wait");
    if (argc > 1 && !drops_wait) {
        fprintf(stderr, "Usage: %s [--drop-wait]\n", argv[0]);
        return EXIT_USAGE;
    }
    cl_platform_id platform;
    cl_device_id device;
    cl_int status;
    require(clGetPlatformIDs(1, &platform, NULL), "find a platform");
    require(clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL), "find a device");
    cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, &status);
    require(status, "create a context");
    cl_command_queue upload_queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_command_queue compute_queue = clCreateCommandQueue(context, device, 0, NULL);
    cl_kernel square = build_kernel(context);

    static cl_int numbers[COUNT], squares[COUNT];
    for (int i = 0; i < COUNT; i++)
        numbers[i] = i;
    cl_mem in = clCreateBuffer(context, CL_MEM_READ_ONLY, sizeof numbers, NULL, NULL);
    cl_mem out = clCreateBuffer(context, CL_MEM_WRITE_ONLY, sizeof squares, NULL, NULL);
    require(clSetKernelArg(square, 0, sizeof(cl_mem), &in), "pass the input");
    require(clSetKernelArg(square, 1, sizeof(cl_mem), &out), "pass the output");

    const size_t size = COUNT;
    cl_event uploaded;
    status = clEnqueueWriteBuffer(upload_queue, in, CL_FALSE, 0, sizeof numbers, numbers, 0, NULL, &uploaded);
    require(status, "upload");
    clFlush(upload_queue);
    const cl_event *wait_list = drops_wait ? NULL : &uploaded;
    status = clEnqueueNDRangeKernel(compute_queue, square, 1, NULL, &size, NULL, wait_list ? 1 : 0, wait_list, NULL);
    require(status, "run the kernel");
    require(clEnqueueReadBuffer(compute_queue, out, CL_TRUE, 0, sizeof squares, squares, 0, NULL, NULL), "download");
    clFinish(upload_queue);

    int right = 0;
    for (int i = 0; i < COUNT; i++)
        right += squares[i] == i * i;
    printf("%d of %d squares are right\n", right, COUNT);

    clReleaseEvent(uploaded);
    clReleaseMemObject(in);
    clReleaseMemObject(out);
    clReleaseKernel(square);
    clReleaseCommandQueue(upload_queue);
    clReleaseCommandQueue(compute_queue);
    clReleaseContext(context);
    return right == COUNT || drops_wait ? EXIT_SUCCESS : EXIT_FAILURE;
}
