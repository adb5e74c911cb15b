#include "tests/support/harness.h"

struct Shape {
    virtual long area() const = 0;
    virtual void destroy() = 0;
};

struct Named {
    virtual long name() const = 0;
};

Shape *make_square(Named **named);
long total_area(const Shape *shape, int times);

#if IN_ONE
namespace
{
struct Square final : Shape, Named {
    long side = 3;
    long area() const override
    {
        return two_add(side * side, 0);
    }
    long name() const override
    {
        return two_add(side, 100);
    }
    void destroy() override
    {
        delete this;
    }
};
} // namespace

Shape *make_square(Named **named)
{
    Square *square = new Square;
    *named = square;
    return square;
}

long total_area(const Shape *shape, int times)
{
    long total = 0;
    for (int i = 0; i < times; i++)
        total += shape->area();
    return total;
}
#endif

#if IN_MAIN
namespace
{
struct Dot final : Shape {
    long area() const override
    {
        return 1;
    }
    void destroy() override
    {
    }
};
} // namespace

int main()
{
    Named *named;
    Shape *square = make_square(&named);
    for (int i = 0; i < 9; i++)
        CHECK(square->area() == 9);
    for (int i = 0; i < 10; i++)
        CHECK(named->name() == 103);
    CHECK(total_area(square, 1) == 9);
    Dot dot;
    CHECK(total_area(&dot, 5) == 5);
    square->destroy();
}
#endif
