package crease;

/** From the text of a {@code @Param} to its field's type. */
final class ParamValues {
    private ParamValues() {}

    static Object parse(Class<?> type, String text) {
        try {
            Object value = convert(type, text);
            if (value != null) {
                return value;
            }
        } catch (NumberFormatException noNumber) {
            // Reported below, with the type.
        }
        throw new IllegalArgumentException(
            new StringBuilder("@Param value \"").append(text).append("\" is no ").append(type.getName()).toString());
    }

    private static boolean isBoolean(String text) {
        return text.equalsIgnoreCase("true") || text.equalsIgnoreCase("false");
    }

    private static Object convert(Class<?> type, String text) {
        if (type == String.class) {
            return text;
        } else if (type == int.class || type == Integer.class) {
            return Integer.valueOf(text);
        } else if (type == long.class || type == Long.class) {
            return Long.valueOf(text);
        } else if (type == short.class || type == Short.class) {
            return Short.valueOf(text);
        } else if (type == byte.class || type == Byte.class) {
            return Byte.valueOf(text);
        } else if (type == double.class || type == Double.class) {
            return Double.valueOf(text);
        } else if (type == float.class || type == Float.class) {
            return Float.valueOf(text);
        } else if ((type == boolean.class || type == Boolean.class) && isBoolean(text)) {
            return Boolean.valueOf(text);
        } else if ((type == char.class || type == Character.class) && text.length() == 1) {
            return text.charAt(0);
        } else if (type.isEnum()) {
            for (Object constant : type.getEnumConstants()) {
                if (((Enum<?>) constant).name().equals(text)) {
                    return constant;
                }
            }
        }
        return null;
    }
}
