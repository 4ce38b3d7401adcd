#include <convoke/convoke.h>

#include "model/limits.hpp"

static_assert(convoke::limits::parameters == 4096 && convoke::limits::nesting == 256 &&
                  convoke::limits::members == 1 << 20 && convoke::limits::bytes == 256 << 20,
              "the text below states the limits");

const char* convoke_status_text(convoke_status status) {
    switch (status) {
    case CONVOKE_OK: return "No error.";
    case CONVOKE_NULL_ARGUMENT:
        return "A pointer that is needed is null. Check the status of the call that should have made it.";
    case CONVOKE_BAD_TYPE:
        return "A type cannot stand there. Only a result may be void; an array goes inside a struct, or as a pointer; "
               "vectors and complex numbers are made of numbers, and a vector's count is a power of two.";
    case CONVOKE_BAD_LAYOUT:
        return "The layout is inconsistent. Fields must lie within the size, which is a multiple of the alignment, a "
               "power of two; a bit-field is an integer, and no wider than its type. Or the compiler passes a deduced "
               "C++ type otherwise than its visible members say, as it may with an unnamed bit-field, or a vector that "
               "its options give no register: specialise convoke::Describe.";
    case CONVOKE_BAD_VARIADIC:
        return "The variadic arguments are not as C passes them. Use int for narrower integers and double for float, "
               "and name no more parameters than there are. A variadic callback needs a variadic plan, and a list that "
               "was made has no more values than it was given.";
    case CONVOKE_UNSUPPORTED_CONVENTION:
        return "This machine cannot execute that convention, for such a function and with that compiler's rules. "
               "CONVOKE_DEFAULT always works.";
    case CONVOKE_UNSUPPORTED_TYPE:
        return "A type cannot be passed here: a vector wider than this processor's registers, a class to bind or to "
               "put in a va_list "
               "that needs its constructors, or one that the convention lacks. Pass a pointer to it.";
    case CONVOKE_LIMIT_EXCEEDED:
        return "A limit is exceeded: 4096 parameters, 256 levels of nesting, 1048576 members, 256 MiB a value or a "
               "call, or the room for compiled code. Pass large things by pointer; past the last, plans stay "
               "interpreted.";
    case CONVOKE_OUT_OF_MEMORY:
        return "Out of memory. Nothing was made; free something and try again, or in firmware raise "
               "CONVOKE_POOL_BYTES.";
    case CONVOKE_NO_EXECUTABLE_MEMORY:
        return "The system gives no new executable memory. Calls still work, and so does the fixed pool of callbacks, "
               "512 on a system with processes. For more, allow memfd_create on Linux, or raise CONVOKE_POOL_CALLBACKS "
               "in firmware.";
    case CONVOKE_BAD_CLASS:
        return "A C++ class is not fully described. Make it with convoke_class_new from a struct or a union; to be an "
               "argument it needs `copy` unless its bytes may be copied, and `destroy` if it has a destructor.";
    case CONVOKE_BAD_METHOD:
        return "A method, constructor or destructor takes `this`, a pointer, as its first parameter. Only those have a "
               "slot or an offset, and both are below 256 MiB.";
    case CONVOKE_BAD_PLACE:
        return "A custom convention's register is unknown here, used twice, too small for its value, or one that this "
               "machine's calls need. On x86-64 a callback must be free to spoil r10 and r11.";
    case CONVOKE_PLANS_DIFFER:
        return "The two plans are not of one function. Leaving out bound arguments, they need the same number of "
               "parameters, and each parameter and the result the same size; in C++, the same layout too.";
    case CONVOKE_VIOLATION: return "The callee broke its convention. The guard's report says how.";
    case CONVOKE_WRONG_VALUE: return "A value, or the count of values, does not fit. Give values of the plan's types.";
    }
    return "Not a status of Convoke's.";
}
