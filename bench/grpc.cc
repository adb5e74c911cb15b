// Makes calls of gRPC over loopback, to a server in the same process that echoes each message.
// Only the benchmark needs gRPC's headers, so the linters may lack them.
#if __has_include(<grpcpp/grpcpp.h>)
#include <future>
#include <grpcpp/generic/async_generic_service.h>
#include <grpcpp/generic/generic_stub.h>
#include <grpcpp/grpcpp.h>

#include "bench/driver.h"

namespace
{

class Echo : public grpc::ServerGenericBidiReactor
{
    grpc::ByteBuffer message;

    void OnReadDone(bool is_read) override
    {
        if (is_read)
            StartWriteAndFinish(&message, {}, grpc::Status::OK);
        else
            Finish(grpc::Status::CANCELLED);
    }

    void OnDone() override
    {
        delete this;
    }

  public:
    Echo()
    {
        StartRead(&message);
    }
};

class Service : public grpc::CallbackGenericService
{
    grpc::ServerGenericBidiReactor *CreateReactor(grpc::GenericCallbackServerContext *) override
    {
        return new Echo;
    }
};

// Returns the size of the answer.
size_t call(grpc::GenericStub &stub, const std::string &text)
{
    grpc::Slice slice(text);
    grpc::ByteBuffer request(&slice, 1), answer;
    grpc::ClientContext context;
    std::promise<bool> is_answered;
    stub.UnaryCall(&context, "/bench.Echo/Echo", {}, &request, &answer,
                   [&](const grpc::Status &status) { is_answered.set_value(status.ok()); });
    if (!is_answered.get_future().get())
        exit(1);
    return answer.Length();
}

} // namespace

int main(int count, char **arguments)
{
    long calls = count_argument(count, arguments);
    int port = 0;
    Service service;
    auto server = grpc::ServerBuilder()
                      .AddListeningPort("127.0.0.1:0", grpc::InsecureServerCredentials(), &port)
                      .RegisterCallbackGenericService(&service)
                      .BuildAndStart();
    grpc::ChannelArguments options;
    options.SetInt(GRPC_ARG_ENABLE_HTTP_PROXY, 0);
    grpc::GenericStub stub(grpc::CreateCustomChannel("ipv4:127.0.0.1:" + std::to_string(port),
                                                     grpc::InsecureChannelCredentials(), options));
    size_t echoed = 0;
    for (long i = 0; i < calls; i++)
        echoed += call(stub, std::string(next_random() % 1000, 'x'));
    server->Shutdown();
    printf("%zu bytes\n", echoed);
}
#endif
