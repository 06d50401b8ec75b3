import java.security.*;
import java.util.*;
import javax.crypto.*;
import javax.crypto.spec.*;

/** Uses plain keys through SunPKCS11, which imports them as session objects, and prints results. */
public class SunPkcs11User {
    static byte[] counting(int length) {
        byte[] bytes = new byte[length];
        for (int i = 0; i < length; i++)
            bytes[i] = (byte) i;
        return bytes;
    }

    static void print(byte[] bytes) {
        System.out.println(HexFormat.of().formatHex(bytes));
    }

    public static void main(String[] arguments) throws Exception {
        Provider symphony = Security.getProvider("SunPKCS11").configure("symphony.cfg");
        KeyStore.getInstance("PKCS11", symphony).load(null, System.getenv("PIN").toCharArray());
        byte[] data = counting(100), iv = counting(16);
        SecretKey key = new SecretKeySpec(counting(32), "AES");

        for (String mode : List.of("CBC/PKCS5Padding", "CTR/NoPadding", "GCM/NoPadding")) {
            var params = mode.startsWith("GCM") ? new GCMParameterSpec(128, iv) : new IvParameterSpec(iv);
            Cipher cipher = Cipher.getInstance("AES/" + mode, symphony);
            cipher.init(Cipher.ENCRYPT_MODE, key, params);
            byte[] sealed = cipher.doFinal(data);
            print(sealed);
            cipher.init(Cipher.DECRYPT_MODE, key, params);
            if (!Arrays.equals(cipher.doFinal(sealed), data))
                throw new AssertionError(mode);
        }
        Mac mac = Mac.getInstance("HmacSHA256", symphony);
        mac.init(new SecretKeySpec(counting(32), "HmacSHA256"));
        print(mac.doFinal(data));
        print(MessageDigest.getInstance("SHA-256", symphony).digest(data));
    }
}
